package prometheus

import "github.com/podresources/podresources-exporter/collector/snapshot"

type stage struct {
	name, origin string
	of           func(*snapshot.Sizes) snapshot.Size
}

// sizeFamilies returns requests and limits at each stage, for containers and for pods. In compact mode the stages
// other than allocated are exported only during a resize, when they can differ. Where an allocated value is unknown, as
// on a kubelet that cannot resize, the desired one stays, so that the pod still has a size.
func sizeFamilies(compact, onlyResizing bool) []family {
	var families []family
	for _, stage := range []stage{
		{"desired", "in the spec", func(s *snapshot.Sizes) snapshot.Size { return s.Desired }},
		{"allocated", "that the kubelet has admitted", func(s *snapshot.Sizes) snapshot.Size { return s.Allocated }},
		{"actuated", "that the kubelet last gave the runtime", func(s *snapshot.Sizes) snapshot.Size { return s.Actuated }},
		{"actual", "in the status", func(s *snapshot.Sizes) snapshot.Size { return s.Actual }},
	} {
		include := func(pod *snapshot.Pod, allocated snapshot.Amount) bool {
			switch {
			case pod.Resize != nil:
				return true
			case onlyResizing:
				return false
			case compact:
				return stage.name == "allocated" || (stage.name == "desired" && allocated == snapshot.Unknown)
			default:
				return true
			}
		}
		for _, kind := range []string{"requests", "limits"} {
			add := func(pod *snapshot.Pod, sizes *snapshot.Sizes, s *series) {
				size := stage.of(sizes)
				for _, field := range snapshot.Fields() {
					if field.IsLimit() == (kind == "limits") && size[field].IsSet() && include(pod, sizes.Allocated[field]) {
						s.addAmount(field.Resource(), int64(size[field]))
					}
				}
			}
			families = append(families, family{
				name: "container_" + stage.name + "_" + kind, labels: containerLabels("resource", "unit"),
				help: "A container's CPU and memory " + kind + " " + stage.origin + ".",
				ofPods: perPod(func(pod *snapshot.Pod, s *series) {
					for i := range pod.Containers {
						s.about(pod.Namespace, pod.Name, pod.UID, pod.Containers[i].Name)
						add(pod, &pod.Containers[i].Sizes, s)
					}
				}),
			}, family{
				name: "pod_" + stage.name + "_" + kind, labels: podLabels("resource", "unit"),
				help:   "Pod-level CPU and memory " + kind + " " + stage.origin + ", less overhead.",
				ofPods: perPod(func(pod *snapshot.Pod, s *series) { add(pod, &pod.Sizes, s) }),
			})
		}
	}
	return families
}
