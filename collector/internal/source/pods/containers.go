package pods

import (
	"cmp"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"

	"github.com/podresources/podresources-exporter/collector/internal/polldata"
	"github.com/podresources/podresources-exporter/collector/kubelet/sizes"
	"github.com/podresources/podresources-exporter/collector/snapshot"
)

// maxLimitVariables bounds what is kept of one container's environment.
const maxLimitVariables = 16

// trimContainers returns the unfinished containers, with init containers and sidecars first.
func trimContainers(pod *corev1.Pod) []polldata.Container {
	containers := make([]polldata.Container, 0, len(pod.Spec.Containers))
	chosen := chosenGPUs(pod)
	isPartitioned := isWorkloadPartitioned(pod)
	isBoosted := boostedContainers(pod)
	seen := map[string]bool{}
	add := func(specs []corev1.Container, statuses []corev1.ContainerStatus, amongInit bool, firstPlace int) {
		statusOf := sizes.StatusesByName(statuses)
		for i := range specs {
			spec := &specs[i]
			container := trimSpec(spec, amongInit)
			status := statusOf[spec.Name]
			if seen[container.Name] || (container.Init && hasSucceeded(status)) {
				continue
			}
			seen[container.Name] = true
			if status != nil {
				addStatus(&container, status)
			}
			if hasExtendedResourceClaim(pod, spec.Name) {
				container.Claims++
			}
			container.IsBoosted = isBoosted(spec.Name)
			container.RestartsOnSignal = restartsOnSignal(&pod.Spec, spec, amongInit)
			container.ChosenGPUs = chosen[firstPlace+i]
			container.PlacedByPlatform = isPartitioned || pod.Annotations["cpu-shared.crio.io/"+spec.Name] == "enable"
			containers = append(containers, container)
		}
	}
	add(pod.Spec.InitContainers, pod.Status.InitContainerStatuses, true, 0)
	add(pod.Spec.Containers, pod.Status.ContainerStatuses, false, len(pod.Spec.InitContainers))
	return containers
}

func trimSpec(spec *corev1.Container, amongInit bool) polldata.Container {
	asked := sizes.Container(spec, amongInit)
	return polldata.Container{
		Name:           asked.Name,
		Init:           asked.Init,
		Sidecar:        asked.Sidecar,
		Sizes:          asked.Sizes,
		OtherRequests:  asked.OtherRequests,
		RestartsOn:     restartsOn(spec),
		Claims:         countClaims(spec),
		LimitVariables: limitVariables(spec),
	}
}

func hasSucceeded(status *corev1.ContainerStatus) bool {
	return status != nil && status.State.Terminated != nil && status.State.Terminated.ExitCode == 0
}

// isWorkloadPartitioned reports whether OpenShift runs the pod on its reserved CPUs.
func isWorkloadPartitioned(pod *corev1.Pod) bool {
	for key := range pod.Annotations {
		if strings.HasPrefix(key, "target.workload.openshift.io/") {
			return true
		}
	}
	return false
}

func addStatus(container *polldata.Container, status *corev1.ContainerStatus) {
	container.Unhealthy = unhealthyDevices(status)
	container.Sizes.Allocated = sizes.Size(&corev1.ResourceRequirements{Requests: status.AllocatedResources}, snapshot.Unknown)
	container.Sizes.Actual = sizes.Size(status.Resources, snapshot.Unknown)
	container.RestartCount = status.RestartCount
	container.Ends = containerEnds(status)
	container.LastOOMKill = lastOOMKill(container.Ends)
	if status.State.Running == nil {
		return
	}
	container.Running = true
	container.StartedAt = status.State.Running.StartedAt.UTC()
	_, container.RuntimeID, _ = strings.Cut(status.ContainerID, "://")
	for _, field := range snapshot.Limits() {
		// A status that gives sizes gives every limit in force, so one that it lacks was never applied.
		if status.Resources != nil && container.Sizes.Desired[field].IsSet() {
			container.Sizes.Actual[field] = container.Sizes.Actual[field].Or(snapshot.Unset)
		}
	}
}

// countClaims counts once a claim of which the container names several requests.
func countClaims(spec *corev1.Container) int {
	var names []string
	for _, claim := range spec.Resources.Claims {
		names = append(names, claim.Name)
	}
	slices.Sort(names)
	return len(slices.Compact(names))
}

// hasExtendedResourceClaim reports whether the scheduler has made a claim for some of a container's extended resources.
// There is one for the whole pod, and only its status names it.
func hasExtendedResourceClaim(pod *corev1.Pod, container string) bool {
	claim := pod.Status.ExtendedResourceClaimStatus
	return claim != nil && slices.ContainsFunc(claim.RequestMappings, func(request corev1.ContainerExtendedResourceRequest) bool {
		return request.ContainerName == container
	})
}

func restartsOn(spec *corev1.Container) (resources []string) {
	for _, resource := range [...]string{snapshot.ResourceCPU, snapshot.ResourceMemory} {
		if slices.Contains(spec.ResizePolicy, corev1.ContainerResizePolicy{ResourceName: corev1.ResourceName(resource), RestartPolicy: corev1.RestartContainer}) {
			resources = append(resources, resource)
		}
	}
	return resources
}

func limitVariables(spec *corev1.Container) (variables []snapshot.LimitVariable) {
	for i := range spec.Env {
		env := &spec.Env[i]
		// A later entry with the same name replaces an earlier one.
		variables = slices.DeleteFunc(variables, func(earlier snapshot.LimitVariable) bool { return earlier.Name == env.Name })
		if env.ValueFrom == nil || env.ValueFrom.ResourceFieldRef == nil || len(variables) == maxLimitVariables {
			continue
		}
		from := env.ValueFrom.ResourceFieldRef
		for _, limit := range snapshot.Limits() {
			if from.Resource != "limits."+limit.Resource() {
				continue
			}
			divisor := sizes.Amount(limit.Resource(), from.Divisor)
			if !divisor.IsSet() {
				divisor = sizes.Amount(limit.Resource(), *resource.NewQuantity(1, resource.DecimalSI))
			}
			variables = append(variables, snapshot.LimitVariable{Name: clipName(env.Name), Container: clipName(cmp.Or(from.ContainerName, spec.Name)), Resource: limit.Resource(), Divisor: divisor})
		}
	}
	return variables
}
