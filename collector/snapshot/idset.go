package snapshot

import (
	"errors"
	"fmt"
	"reflect"
	"slices"
	"strconv"
	"strings"

	"k8s.io/utils/cpuset"
)

// MaxID is the highest CPU or NUMA node number accepted, the most that Linux can be built for.
const MaxID = 8191

// IDSet is a set of CPU or NUMA node numbers. Its text and JSON form is the kernel's list, such as "0-1,4".
type IDSet struct{ cpuset.CPUSet }

// NewIDSet returns the set of the given numbers.
func NewIDSet(ids ...int) IDSet { return IDSet{cpuset.New(ids...)} }

// ParseIDSet reads the kernel's list form. Its errors do not quote the text.
func ParseIDSet(text string) (IDSet, error) {
	text = strings.TrimSpace(text)
	// cpuset.Parse expands every range, so "0-4000000000" must not reach it.
	expanded := 0
	for span := range strings.SplitSeq(text, ",") {
		from, to, isRange := strings.Cut(span, "-")
		if !isRange {
			to = from
		}
		first, _ := strconv.Atoi(from)
		last, _ := strconv.Atoi(to)
		expanded += max(last-first, 0) + 1
		if last > MaxID || first < 0 || expanded > MaxID+1 {
			return IDSet{}, fmt.Errorf("a cpuset goes beyond the limit of 0-%d", MaxID)
		}
	}
	set, err := cpuset.Parse(text)
	if err != nil {
		return IDSet{}, errors.New("a cpuset is not a list such as 0-3,8")
	}
	return IDSet{set}, nil
}

// Compare orders sets by their numbers, lowest first.
func (s IDSet) Compare(other IDSet) int {
	if s.isShared(other) {
		return 0
	}
	return slices.Compare(s.List(), other.List())
}

// Same reports whether two sets have the same numbers. Equals tells two kinds of empty set apart, and costs more.
func (s IDSet) Same(other IDSet) bool {
	return s.isShared(other) || (s.Size() == other.Size() && s.IsSubsetOf(other.CPUSet))
}

// isShared reports whether one set is a copy of the other, as the NUMA nodes of CPUs and devices mostly are. That is far
// quicker to tell than to go through the map inside a set.
func (s IDSet) isShared(other IDSet) bool {
	return reflect.ValueOf(s.CPUSet).Field(0).Pointer() == reflect.ValueOf(other.CPUSet).Field(0).Pointer()
}

// With returns the union of two sets, which is one of them where that has all.
func (s IDSet) With(other IDSet) IDSet {
	switch {
	case other.IsEmpty():
		return s
	case s.IsEmpty():
		return other
	case s.isShared(other), other.IsSubsetOf(s.CPUSet):
		return s
	default:
		return IDSet{s.Union(other.CPUSet)}
	}
}

// Without returns the numbers that are not in other.
func (s IDSet) Without(other IDSet) IDSet { return IDSet{s.Difference(other.CPUSet)} }

// Within returns the numbers that are also in other.
func (s IDSet) Within(other IDSet) IDSet { return IDSet{s.Intersection(other.CPUSet)} }

// IsZero lets JSON leave an empty set out.
func (s IDSet) IsZero() bool { return s.IsEmpty() }

// MarshalText implements encoding.TextMarshaler.
func (s IDSet) MarshalText() ([]byte, error) { return []byte(s.String()), nil }

// UnmarshalText implements encoding.TextUnmarshaler.
func (s *IDSet) UnmarshalText(text []byte) (err error) {
	*s, err = ParseIDSet(string(text))
	return err
}
