package snapshot

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"k8s.io/utils/cpuset"
)

// MaxID is the highest CPU or NUMA node number accepted, the most that Linux can be built for.
const MaxID = 8191

// IDSet is a set of CPU or NUMA node numbers. Its text and JSON form is the kernel's list, such as "0-1,4".
//
// It is a sorted list that never changes. Kubernetes' own CPUSet is a map, which costs a poll much more.
type IDSet struct{ ids []int }

// NewIDSet returns the set of the given numbers.
func NewIDSet(ids ...int) IDSet {
	if len(ids) == 0 {
		return IDSet{}
	}
	sorted := slices.Clone(ids)
	slices.Sort(sorted)
	return IDSet{slices.Compact(sorted)}
}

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
	return NewIDSet(set.UnsortedList()...), nil
}

// List returns the numbers in order. The caller must not change them.
func (s IDSet) List() []int { return slices.Clip(s.ids) }

// Size counts the numbers.
func (s IDSet) Size() int { return len(s.ids) }

// IsEmpty reports whether there is none.
func (s IDSet) IsEmpty() bool { return len(s.ids) == 0 }

// Contains reports whether a number is in the set.
func (s IDSet) Contains(id int) bool {
	_, found := slices.BinarySearch(s.ids, id)
	return found
}

// IsSubsetOf reports whether other has all of the numbers.
func (s IDSet) IsSubsetOf(other IDSet) bool {
	return !slices.ContainsFunc(s.ids, func(id int) bool { return !other.Contains(id) })
}

// Compare orders sets by their numbers, lowest first.
func (s IDSet) Compare(other IDSet) int { return slices.Compare(s.ids, other.ids) }

// Same reports whether two sets have the same numbers.
func (s IDSet) Same(other IDSet) bool { return slices.Equal(s.ids, other.ids) }

// With returns the union of two sets, which is one of them where that has all.
func (s IDSet) With(other IDSet) IDSet {
	switch {
	case s.IsEmpty():
		return other
	case other.IsSubsetOf(s):
		return s
	default:
		return NewIDSet(slices.Concat(s.ids, other.ids)...)
	}
}

// Without returns the numbers that are not in other.
func (s IDSet) Without(other IDSet) IDSet { return s.filter(other, false) }

// Within returns the numbers that are also in other.
func (s IDSet) Within(other IDSet) IDSet { return s.filter(other, true) }

func (s IDSet) filter(other IDSet, isInOther bool) (kept IDSet) {
	for _, id := range s.ids {
		if other.Contains(id) == isInOther {
			kept.ids = append(kept.ids, id)
		}
	}
	return kept
}

// String returns the kernel's list form.
func (s IDSet) String() string {
	if len(s.ids) == 1 { // as nearly every set of NUMA nodes is
		return strconv.Itoa(s.ids[0])
	}
	return cpuset.New(s.ids...).String()
}

// IsZero lets JSON leave an empty set out.
func (s IDSet) IsZero() bool { return s.IsEmpty() }

// MarshalText implements encoding.TextMarshaler.
func (s IDSet) MarshalText() ([]byte, error) { return []byte(s.String()), nil }

// UnmarshalText implements encoding.TextUnmarshaler.
func (s *IDSet) UnmarshalText(text []byte) (err error) {
	*s, err = ParseIDSet(string(text))
	return err
}
