package snapshot

import (
	"encoding/json"
	"fmt"
	"slices"
	"strconv"
)

// Amount is a positive number of millicores or bytes, or else Unknown or Unset.
type Amount int64

const (
	// Unknown means that no source gave the value.
	Unknown Amount = 0
	// Unset means that a source said there is no such request or limit.
	Unset Amount = -1
)

// IsSet reports whether a is a number.
func (a Amount) IsSet() bool { return a > 0 }

// IsBelow reports whether a is known to be a lower limit than other. Every limit is below Unset.
func (a Amount) IsBelow(other Amount) bool { return a.IsSet() && (a < other || other == Unset) }

// Or returns a, or fallback where a is Unknown.
func (a Amount) Or(fallback Amount) Amount {
	if a == Unknown {
		return fallback
	}
	return a
}

// Field indexes a Size.
type Field int

// The fields of a Size.
const (
	CPURequest Field = iota
	CPULimit
	MemoryRequest
	MemoryLimit
)

// Fields lists every Field.
func Fields() [4]Field { return [4]Field{CPURequest, CPULimit, MemoryRequest, MemoryLimit} }

// Limits lists the two fields that are limits.
func Limits() [2]Field { return [2]Field{CPULimit, MemoryLimit} }

// IsLimit tells a limit from a request.
func (f Field) IsLimit() bool { return f == CPULimit || f == MemoryLimit }

// Resource returns ResourceCPU or ResourceMemory.
func (f Field) Resource() string {
	if f == CPURequest || f == CPULimit {
		return ResourceCPU
	}
	return ResourceMemory
}

// String returns a name such as "cpu_limit".
func (f Field) String() string {
	return [...]string{"cpu_request", "cpu_limit", "memory_request", "memory_limit"}[f]
}

func (f Field) jsonKey() string {
	return [...]string{"cpuRequestMillicores", "cpuLimitMillicores", "memoryRequestBytes", "memoryLimitBytes"}[f]
}

// Resizable is CPU or memory, the two resources that can be resized. It can index an array of two.
type Resizable int

// The resizable resources.
const (
	ResizableCPU Resizable = iota
	ResizableMemory
)

// Resizables lists both.
func Resizables() [2]Resizable { return [2]Resizable{ResizableCPU, ResizableMemory} }

// ResizableNamed takes ResourceCPU or ResourceMemory.
func ResizableNamed(resource string) Resizable {
	if resource == ResourceCPU {
		return ResizableCPU
	}
	return ResizableMemory
}

// Name returns ResourceCPU or ResourceMemory.
func (r Resizable) Name() string { return r.Request().Resource() }

// Request returns the field of its request.
func (r Resizable) Request() Field { return [2]Field{CPURequest, MemoryRequest}[r] }

// Limit returns the field of its limit.
func (r Resizable) Limit() Field { return Limits()[r] }

// Size is the requests and limits at one stage. In JSON, Unknown is left out and Unset is null.
type Size [4]Amount

// Or fills in the amounts that are Unknown.
func (s Size) Or(fallback Size) Size {
	for field := range s {
		s[field] = s[field].Or(fallback[field])
	}
	return s
}

// HasAmount reports whether some request or limit is set.
func (s Size) HasAmount() bool { return slices.ContainsFunc(s[:], Amount.IsSet) }

// MarshalJSON implements json.Marshaler. It uses no map, since a full history has thousands of sizes.
func (s Size) MarshalJSON() ([]byte, error) {
	text := append(make([]byte, 0, 128), '{')
	for _, field := range [...]Field{CPULimit, CPURequest, MemoryLimit, MemoryRequest} {
		if !s[field].IsSet() && s[field] != Unset {
			continue
		}
		if len(text) > 1 {
			text = append(text, ',')
		}
		text = append(text, '"')
		text = append(text, field.jsonKey()...)
		text = append(text, `":`...)
		if s[field] == Unset {
			text = append(text, "null"...)
		} else {
			text = strconv.AppendInt(text, int64(s[field]), 10)
		}
	}
	return append(text, '}'), nil
}

// UnmarshalJSON implements json.Unmarshaler.
func (s *Size) UnmarshalJSON(data []byte) error {
	var known map[string]*Amount
	if err := json.Unmarshal(data, &known); err != nil {
		return fmt.Errorf("reading a size: %w", err)
	}
	*s = Size{}
	for _, field := range Fields() {
		if amount, present := known[field.jsonKey()]; amount != nil {
			s[field] = *amount
		} else if present {
			s[field] = Unset
		}
	}
	return nil
}

// Sizes is a size on its way from the spec to the runtime.
type Sizes struct {
	// Desired is from the pod's spec.
	Desired Size `json:"desired,omitzero"`
	// Allocated is from the allocation checkpoint, else from the status's allocatedResources.
	Allocated Size `json:"allocated,omitzero"`
	// Actuated is from the actuation checkpoint.
	Actuated Size `json:"actuated,omitzero"`
	// Actual is from the pod's status.
	Actual Size `json:"actual,omitzero"`
}

// Quantity is an amount of any resource: millicores of cpu, bytes of memory or huge pages, or a count of devices.
type Quantity struct {
	Resource string `json:"resource"`
	Amount   int64  `json:"amount"`
}
