package snapshot

// ResizeAdvice says how a blocked resize could go through, or how one that did harm is undone.
type ResizeAdvice struct {
	// Headroom has each resource that a deferred resize is short of.
	Headroom []Headroom `json:"headroom,omitempty"`
	// Outlook is empty unless a deferred resize will go through by itself.
	Outlook Outlook `json:"outlook,omitempty"`
	// Ahead has the first few deferred resizes that want the same resource, and that the kubelet tries before this one.
	Ahead PodSample `json:"ahead,omitzero"`
	// Stopping has the first few pods that are being deleted, and will free some of that resource.
	Stopping PodSample `json:"stopping,omitzero"`
	// MustLeave are the pods whose eviction would let the resize through. NoneWouldDo is set if there is no such set.
	MustLeave   []Leaver `json:"mustLeave,omitempty"`
	NoneWouldDo bool     `json:"noneWouldDo,omitempty"`
	// SchedulerPreempts is set where the scheduler preempts pods of lower priority for the resize. MustLeave has none of those.
	SchedulerPreempts bool `json:"schedulerPreempts,omitempty"`
	// SpokenFor has the first few hurt pods that need some of the room to go back to their sizes. The advice leaves them that.
	SpokenFor PodSample `json:"spokenFor,omitzero"`
	// AskedByVPA is set if the Vertical Pod Autoscaler asked for the blocked resize, and so can undo Patch.
	AskedByVPA bool `json:"askedByVpa,omitempty"`
	// InUse has each memory limit that is held back because more is in use, where the cgroups tell.
	InUse []HeldLimit `json:"inUse,omitempty"`

	// Sizes are the nearest to the desired ones that are safe to ask for now. Patch is a command that asks for them,
	// whose form depends on KubeletVersion.
	Sizes          []AdvisedSize `json:"sizes,omitempty"`
	Patch          string        `json:"patch,omitempty"`
	KubeletVersion string        `json:"kubeletVersion,omitempty"`
	// Refusal stands in place of Sizes and Patch, where the plugin has tried them and the API server has refused.
	Refusal string `json:"refusal,omitempty"`
	// SetsBack is set if all of Sizes are, or were, in force.
	SetsBack bool `json:"setsBack,omitempty"`
	// LimitsAlone is set if Patch puts limits back without their requests, for which the node has no room.
	LimitsAlone bool `json:"limitsAlone,omitempty"`
	// KeepsMemoryLimit is set if Patch leaves a higher memory limit as it was asked for, since the one in force has just killed.
	KeepsMemoryLimit bool `json:"keepsMemoryLimit,omitempty"`
	// DropsBlocked is set if Patch also takes back a resize that is blocked, which would hold it up.
	DropsBlocked bool `json:"dropsBlocked,omitempty"`
	// RoomUnknown is set if Patch raises a request again, and the node's room for it cannot be told.
	RoomUnknown bool `json:"roomUnknown,omitempty"`
	// Restarts has the containers that restart once Patch has gone through.
	Restarts []string `json:"restarts,omitempty"`
	// StillLowers has the containers of which the resize lowers a limit that Patch leaves as asked. "" is the whole pod.
	StillLowers []string `json:"stillLowers,omitempty"`
}

// Outlook says why a deferred resize needs no help.
type Outlook string

// The outlooks.
const (
	// RoomNow means that the resize fits, and the kubelet has not tried again.
	RoomNow Outlook = "room_now"
	// RoomComing means that it will fit once the pods that are being deleted have stopped.
	RoomComing Outlook = "room_coming"
	// RoomByPreemption means that it will fit once the scheduler has preempted pods of lower priority.
	RoomByPreemption Outlook = "room_by_preemption"
)

// Headroom is the largest total request of one resource that the kubelet would admit for a pod now.
type Headroom struct {
	Quantity
	// Unexplained is how much more the kubelet counted at its last try than the pods' requests show. Amount allows for
	// it, unless the outlook is RoomNow.
	Unexplained int64 `json:"unexplained,omitempty"`
	// TakenBy has the other pods with the largest requests, largest first.
	TakenBy []PodAmount `json:"takenBy,omitempty"`
}

// PodAmount is what one pod has of a resource.
type PodAmount struct {
	Pod    PodRef `json:"pod"`
	Amount int64  `json:"amount"`
}

// PodSample is the first few of Count pods.
type PodSample struct {
	Pods  []PodRef `json:"pods"`
	Count int      `json:"count"`
}

// Leaver is a pod to evict.
type Leaver struct {
	PodRef
	Priority int32 `json:"priority"`
	// Loss says what else its eviction costs, if anything.
	Loss Loss `json:"loss,omitempty"`
}

// Loss is a reason to spare a pod.
type Loss string

// The losses.
const (
	LossNotRecreated Loss = "not_recreated"
	LossStatefulSet  Loss = "statefulset"
	LossDevices      Loss = "devices"
)

// HeldLimit is a lower memory limit, of a container or else of the whole pod, with what stands in its way.
type HeldLimit struct {
	Container string    `json:"container,omitempty"`
	Limit     int64     `json:"limit"`
	Use       MemoryUse `json:"use"`
}

// AdvisedSize has the fields to change of a container or, with none named, of the pod as a whole.
type AdvisedSize struct {
	Container string `json:"container,omitempty"`
	// Sidecar is set for one of the spec's init containers.
	Sidecar bool `json:"sidecar,omitempty"`
	Size    Size `json:"size"`
}
