package snapshot

import (
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"

	"k8s.io/utils/cpuset"
)

func TestJSONTellsUnsetFromUnknown(t *testing.T) {
	size := Size{CPURequest: 250, CPULimit: Unset}
	encoded, err := json.Marshal(size)
	if want := `{"cpuLimitMillicores":null,"cpuRequestMillicores":250}`; err != nil || string(encoded) != want {
		t.Fatalf("got %s and the error %v, want %s", encoded, err, want)
	}
	var decoded Size
	if err := json.Unmarshal(encoded, &decoded); err != nil || decoded != size {
		t.Errorf("it reads back as %v, with the error %v", decoded, err)
	}
}

func FuzzIDSet(f *testing.F) {
	for _, text := range []string{"", "0-1,4\n", "0-8191", "0-4000000000", "0-99999999999999999999", "3-1", "-1"} {
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		set, err := ParseIDSet(text)
		if err != nil {
			return
		}
		if ids := set.List(); len(ids) > 0 && (ids[0] < 0 || ids[len(ids)-1] > MaxID) {
			t.Fatalf("got %s", set)
		}
		if again, err := ParseIDSet(set.String()); err != nil || !again.Same(set) {
			t.Errorf("%s reads back as %s, with the error %v", set, again, err)
		}
	})
}

func TestIDSetAgreesWithKubernetes(t *testing.T) {
	dice := rand.New(rand.NewPCG(1, 2))
	draw := func() (ids []int) {
		for range dice.IntN(6) {
			ids = append(ids, dice.IntN(8))
		}
		return ids
	}
	for range 2000 {
		first, second := draw(), draw()
		a, b, c, d := NewIDSet(first...), NewIDSet(second...), cpuset.New(first...), cpuset.New(second...)
		got := fmt.Sprint(a, a.Size(), a.Contains(3), a.With(b), a.Without(b), a.Within(b), a.IsSubsetOf(b), a.Same(b))
		want := fmt.Sprint(c, c.Size(), c.Contains(3), c.Union(d), c.Difference(d), c.Intersection(d), c.IsSubsetOf(d), slices.Equal(c.List(), d.List()))
		if got != want {
			t.Fatalf("of %v and %v, got %s, want %s", first, second, got, want)
		}
	}
}
