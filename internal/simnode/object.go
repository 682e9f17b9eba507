package simnode

import (
	"maps"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
)

// object returns the pod as the API server holds it.
func (p *podState) object(node string) *corev1.Pod {
	pod := &corev1.Pod{
		ObjectMeta: metav1.ObjectMeta{
			Namespace: p.Namespace, Name: p.Name, UID: types.UID(p.apiUID),
			Labels:            map[string]string{"app": p.Name},
			Generation:        p.generation,
			CreationTimestamp: metav1.NewTime(p.created),
			ManagedFields:     []metav1.ManagedFieldsEntry{managedFields("kube-controller-manager", "", p.created)},
		},
		Spec:   p.spec(node),
		Status: p.status(),
	}
	if p.Static {
		pod.Annotations = map[string]string{corev1.MirrorPodAnnotationKey: p.nodeUID}
	}
	if p.OwnerKind != "" {
		owner := metav1.OwnerReference{APIVersion: "apps/v1", Kind: p.OwnerKind, Name: p.OwnerName, Controller: new(true)}
		if p.OwnerKind == "Deployment" {
			owner.Kind = "ReplicaSet"
			owner.Name += "-" + replicaSetHash
			pod.Labels["pod-template-hash"] = replicaSetHash
		}
		pod.OwnerReferences = []metav1.OwnerReference{owner}
	}
	if !p.resizeAsked.IsZero() {
		pod.ManagedFields = append(pod.ManagedFields, managedFields("kubectl-patch", "resize", p.resizeAsked))
	}
	return pod
}

func managedFields(manager, subresource string, at time.Time) metav1.ManagedFieldsEntry {
	return metav1.ManagedFieldsEntry{
		Manager: manager, Operation: metav1.ManagedFieldsOperationUpdate, APIVersion: "v1",
		Subresource: subresource, Time: new(metav1.NewTime(at)), FieldsType: "FieldsV1",
	}
}

func (p *podState) spec(node string) corev1.PodSpec {
	spec := corev1.PodSpec{NodeName: node, Resources: p.desired.podLevel()}
	for _, c := range p.FinishedInit {
		spec.InitContainers = append(spec.InitContainers, corev1.Container{Name: c.Name, Image: c.image(), Resources: c.Size.requirements()})
	}
	for _, c := range p.Containers {
		container := corev1.Container{Name: c.Name, Image: c.image(), Env: c.Env, Resources: c.requirements(p.desired[c.Name])}
		if c.Sidecar {
			container.RestartPolicy = new(corev1.ContainerRestartPolicyAlways)
			spec.InitContainers = append(spec.InitContainers, container)
		} else {
			spec.Containers = append(spec.Containers, container)
		}
		for _, claim := range c.Claims {
			if !slices.ContainsFunc(spec.ResourceClaims, func(c corev1.PodResourceClaim) bool { return c.Name == claim.Name }) {
				spec.ResourceClaims = append(spec.ResourceClaims, corev1.PodResourceClaim{Name: claim.Name, ResourceClaimName: new(claim.Name)})
			}
		}
	}
	return spec
}

func (p *podState) status() corev1.PodStatus {
	started := metav1.NewTime(p.created)
	status := corev1.PodStatus{
		Phase: p.phase, QOSClass: p.qosClass, StartTime: &started, ObservedGeneration: p.observedGeneration,
		Reason: p.rejection.reason, Message: p.rejection.message,
	}
	if p.rejected() {
		return status
	}
	status.AllocatedResources = p.allocated.total().requirements().Requests
	status.Resources = new(p.actuated.total().requirements())
	for _, condition := range []*corev1.PodCondition{p.pending, p.inProgress} {
		if condition != nil {
			status.Conditions = append(status.Conditions, *condition)
		}
	}
	for _, kind := range []corev1.PodConditionType{corev1.PodInitialized, corev1.PodReady, corev1.PodScheduled} {
		condition := corev1.PodCondition{Type: kind, Status: corev1.ConditionTrue, LastTransitionTime: started}
		if kind == corev1.PodReady && !p.running() {
			condition.Status, condition.LastTransitionTime = corev1.ConditionFalse, metav1.NewTime(p.finished)
		}
		status.Conditions = append(status.Conditions, condition)
	}
	for _, c := range p.FinishedInit {
		ended := corev1.ContainerState{Terminated: &corev1.ContainerStateTerminated{Reason: "Completed", StartedAt: started, FinishedAt: started}}
		status.InitContainerStatuses = append(status.InitContainerStatuses, corev1.ContainerStatus{Name: c.Name, State: ended})
	}
	for _, c := range p.Containers {
		if c.Sidecar {
			status.InitContainerStatuses = append(status.InitContainerStatuses, p.containerStatus(c))
		} else {
			status.ContainerStatuses = append(status.ContainerStatuses, p.containerStatus(c))
		}
	}
	return status
}

func (p *podState) containerStatus(c Container) corev1.ContainerStatus {
	started := metav1.NewTime(p.created)
	// The status shows inherited limits only beside one of the container's own.
	actual := p.actuated[c.Name]
	if actual.CPULimit > 0 || actual.MemoryLimit > 0 {
		actual = p.actuated.enforced(c.Name)
	}
	status := corev1.ContainerStatus{
		Name: c.Name, Image: c.image(), ContainerID: "containerd://" + p.containerID(c.Name),
		Ready: p.running(), Started: new(p.running()),
		AllocatedResources: c.requirements(p.allocated[c.Name]).Requests,
		Resources:          new(c.requirements(actual)),
	}
	if c.ClaimFault != "" {
		claim := c.Claims[0]
		status.AllocatedResourcesStatus = []corev1.ResourceStatus{{Name: corev1.ResourceName("claim:" + claim.Name), Resources: []corev1.ResourceHealth{{
			ResourceID: corev1.ResourceID(claim.Driver + "/device=" + claim.Device), Health: corev1.ResourceHealthStatusUnhealthy, Message: &c.ClaimFault,
		}}}}
	}
	for _, at := range p.oomKilledAt[c.Name] {
		killed := metav1.NewTime(at)
		status.LastTerminationState.Terminated = &corev1.ContainerStateTerminated{Reason: "OOMKilled", ExitCode: 137, StartedAt: started, FinishedAt: killed}
		status.RestartCount, started = status.RestartCount+1, killed
	}
	if p.running() {
		status.State.Running = &corev1.ContainerStateRunning{StartedAt: started}
	} else {
		status.State.Terminated = &corev1.ContainerStateTerminated{Reason: "Completed", StartedAt: started, FinishedAt: metav1.NewTime(p.finished)}
	}
	return status
}

func (c Container) image() string { return "registry.example.com/" + c.Name + ":1" }

// requirements adds to a size the huge pages, devices and claims that the container holds.
func (c Container) requirements(size Size) corev1.ResourceRequirements {
	requirements := size.requirements()
	others := corev1.ResourceList{}
	add := func(name string, amount int64, format resource.Format) {
		sum := others[corev1.ResourceName(name)]
		others[corev1.ResourceName(name)] = *resource.NewQuantity(sum.Value()+amount, format)
	}
	for _, device := range c.Devices {
		add(device.Resource, 1, resource.DecimalSI)
	}
	for _, block := range c.Memory {
		if block.Resource != Memory {
			add(block.Resource, block.Bytes, resource.BinarySI)
		}
	}
	maps.Copy(requirements.Requests, others)
	maps.Copy(requirements.Limits, others)
	for _, claim := range c.Claims {
		requirements.Claims = append(requirements.Claims, corev1.ResourceClaim{Name: claim.Name})
	}
	return requirements
}

func (s Size) requirements() corev1.ResourceRequirements {
	list := func(millicores, bytes int64) corev1.ResourceList {
		list := corev1.ResourceList{}
		if millicores > 0 {
			list[corev1.ResourceCPU] = *resource.NewMilliQuantity(millicores, resource.DecimalSI)
		}
		if bytes > 0 {
			list[corev1.ResourceMemory] = *resource.NewQuantity(bytes, resource.BinarySI)
		}
		return list
	}
	return corev1.ResourceRequirements{Requests: list(s.CPURequest, s.MemoryRequest), Limits: list(s.CPULimit, s.MemoryLimit)}
}

func (s sizes) podLevel() *corev1.ResourceRequirements {
	if s[WholePod] == (Size{}) {
		return nil
	}
	return new(s[WholePod].requirements())
}
