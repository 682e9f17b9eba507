package admission

import "github.com/podresources/podresources-exporter/collector/snapshot"

// Result is whether a node would take a pod.
type Result string

// The results.
const (
	Fits       Result = "fits"
	DoesNotFit Result = "does_not_fit"
	Unknown    Result = "unknown"
)

// Verdict says whether a node would take a pod, and why not.
type Verdict struct {
	Result Result `json:"result"`
	// FitsOn has the NUMA nodes with room for the whole pod or, where it fits only when spread, those that it may get.
	FitsOn []int `json:"fitsOn"`
	// PlacedOn has the NUMA nodes that the pod would get, where something is pinned and that is certain.
	PlacedOn []int `json:"placedOn,omitempty"`
	// Never means that it would not fit even with every pod gone.
	Never     bool          `json:"never"`
	NUMANodes []NUMAVerdict `json:"numaNodes"`
	// Obstacles has a sentence for each thing that keeps the pod out or, if the result is unknown, that cannot be told.
	Obstacles []string `json:"obstacles,omitempty"`
	// Assumptions has a sentence for each thing that the question itself takes for granted.
	Assumptions []string `json:"assumptions,omitempty"`
	// MustLeave are pods without which it would fit.
	MustLeave []snapshot.PodRef `json:"mustLeave,omitempty"`
	// Configurations is set where those that the node could have disagree.
	Configurations []ConfigurationVerdict `json:"configurations,omitempty"`
	// Replicas is set for a workload that wants several.
	Replicas *Replicas `json:"replicas,omitempty"`
}

// ConfigurationVerdict is the managers' answer under some settings. Those that make no difference are empty.
type ConfigurationVerdict struct {
	Settings
	Result   Result `json:"result"`
	Obstacle string `json:"obstacle,omitempty"`
}

// Replicas says how many of a workload's pods would be admitted, one after another.
type Replicas struct {
	Wanted int `json:"wanted"`
	// Admitted is certain, and AtMost is higher where more may be.
	Admitted int `json:"admitted"`
	AtMost   int `json:"atMost"`
}

// NUMAVerdict says what stands between a whole pod and one NUMA node, whether or not the policy asks for one.
type NUMAVerdict struct {
	NUMANode int    `json:"numaNode"`
	Lacks    []Lack `json:"lacks"`
	// GroupedBy has the pods whose memory ties this node to another, so that no pod gets it alone.
	GroupedBy []snapshot.PodRef `json:"groupedBy,omitempty"`
	// MustLeave are the pods whose leaving would make room. It is empty where none would do, or none is needed.
	MustLeave []snapshot.PodRef `json:"mustLeave"`
}

// Lack is a resource of which too little is free, in millicores, bytes or devices.
type Lack struct {
	Resource string `json:"resource"`
	Asks     int64  `json:"asks"`
	Free     int64  `json:"free"`
	// NodeWide is set where the requests on the whole node leave too little, and not the NUMA node.
	NodeWide bool `json:"nodeWide,omitempty"`
}
