package snapshot

// LimitVariable is an environment variable that a resourceFieldRef sets from a limit. Its value is never kept.
type LimitVariable struct {
	Name string `json:"name"`
	// Container and Resource say which limit it is. The container can be another of the pod's.
	Container string `json:"container"`
	Resource  string `json:"resource"`
	// Divisor is the unit to which its value is rounded up.
	Divisor Amount `json:"divisor"`
	// AtStart is what that limit was when the container started, where the exporter knows.
	AtStart Amount `json:"limitAtStart,omitempty"`
}

// Limit returns the field that it is set from.
func (v LimitVariable) Limit() Field { return ResizableNamed(v.Resource).Limit() }
