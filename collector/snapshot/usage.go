package snapshot

// Usage is what a container uses or, with none named, a whole pod. It is read when somebody asks, and by no poll.
type Usage struct {
	Pod       PodRef `json:"pod"`
	Container string `json:"container,omitempty"`
	// Memory and Millicores are nil where they cannot be read. Millicores is the mean over about a second.
	Memory     *MemoryUse `json:"memory,omitempty"`
	Millicores *int64     `json:"millicores,omitempty"`
}
