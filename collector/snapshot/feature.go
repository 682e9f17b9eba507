package snapshot

// FeatureName names something that not every configuration can see.
type FeatureName string

// The features.
const (
	FeatureResizeStates  FeatureName = "resize_states"
	FeatureDrift         FeatureName = "drift"
	FeatureNodeRequests  FeatureName = "node_requests"
	FeatureDRAInventory  FeatureName = "dra_inventory"
	FeatureKubeletConfig FeatureName = "kubelet_config"
	FeatureIsolation     FeatureName = "isolation"
)

// Feature says whether this configuration can see something at all. An outage does not change that.
type Feature struct {
	Name      FeatureName `json:"name"`
	Available bool        `json:"available"`
}

// UncheckedReason says why drift cannot judge a running container.
type UncheckedReason string

// The reasons.
const (
	// UncheckedSandboxed means that the runtime keeps no real cgroup for it. Its pod's is still checked.
	UncheckedSandboxed UncheckedReason = "sandboxed"
	// UncheckedExempt means that the platform chooses its CPUs. Its memory is still checked.
	UncheckedExempt UncheckedReason = "exempt"
	// UncheckedNotFound means that its cgroup is not in its pod's.
	UncheckedNotFound UncheckedReason = "not_found"
)
