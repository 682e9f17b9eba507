package snapshot

import "slices"

// Selection chooses the pods of a preview. A field that is empty matches every pod.
type Selection struct {
	Namespace string
	Pod       string
	Workload  Workload
}

// Matches reports whether a pod is among those chosen.
func (s Selection) Matches(pod *Pod) bool {
	switch {
	case s.Namespace != "" && s.Namespace != pod.Namespace:
		return false
	case s.Pod != "" && s.Pod != pod.Name:
		return false
	default:
		return s.Workload == Workload{} || s.Workload == pod.Status.WorkloadOrZero()
	}
}

// IsNamed reports whether it chooses one pod or one workload.
func (s Selection) IsNamed() bool { return s.Pod != "" || s.Workload.Name != "" }

// String returns words such as "pod shop/web" or "deployment shop/web", for a selection that is named.
func (s Selection) String() string {
	if s.Pod != "" {
		return "pod " + s.Namespace + "/" + s.Pod
	}
	return s.Workload.Type + " " + s.Namespace + "/" + s.Workload.Name
}

// PreviewExcerpt returns what decides a resize: the chosen pods, those that wait for room or need it back, and of the
// rest the room that they take.
func (s *Snapshot) PreviewExcerpt(chosen Selection) *Snapshot {
	excerpt := s.Excerpt(TopicFit, "")
	for _, finding := range s.Findings {
		if finding.Kind == KindKubeletNotStarting {
			excerpt.Findings = append(excerpt.Findings, finding)
		}
	}
	for i := range s.Pods {
		pod := &s.Pods[i]
		if chosen.Matches(pod) || pod.Resize != nil || pod.isHarmed() {
			excerpt.Pods[i] = *pod
		}
	}
	return excerpt
}

func (p *Pod) isHarmed() bool {
	isHarmed := func(container Container) bool { return container.HarmedBelow != Size{} }
	return p.HarmedBelow != Size{} || slices.ContainsFunc(p.Containers, isHarmed)
}

// Usage is what a container uses or, with none named, a whole pod. It is read when somebody asks, and by no poll.
type Usage struct {
	Pod       PodRef `json:"pod"`
	Container string `json:"container,omitempty"`
	// Memory and Millicores are nil where they cannot be read. Millicores is the mean over about a second.
	Memory     *MemoryUse `json:"memory,omitempty"`
	Millicores *int64     `json:"millicores,omitempty"`
}
