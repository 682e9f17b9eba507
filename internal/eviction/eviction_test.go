package eviction

import (
	"math/bits"
	"math/rand/v2"
	"strconv"
	"testing"

	"github.com/podresources/podresources-exporter/collector/snapshot"
)

func TestNoSmallerSetOfPodsWouldDo(t *testing.T) {
	dice := rand.New(rand.NewPCG(12, 26))
	for range 500 {
		needs := []int64{dice.Int64N(12), dice.Int64N(12)}
		pods, has := make([]*snapshot.Pod, 7), map[string][2]int64{}
		for i := range pods {
			pods[i] = &snapshot.Pod{PodRef: snapshot.PodRef{Name: strconv.Itoa(i)}, Status: &snapshot.PodStatus{Priority: dice.Int32N(3)}}
			has[pods[i].Name] = [2]int64{dice.Int64N(5), dice.Int64N(5)}
		}
		isEnough := func(set uint) bool {
			var freed [2]int64
			for i, pod := range pods {
				for need := range freed {
					freed[need] += has[pod.Name][need] * int64(set>>i&1)
				}
			}
			return freed[0] >= needs[0] && freed[1] >= needs[1]
		}
		fewest := len(pods) + 1
		for set := range uint(1 << len(pods)) {
			if isEnough(set) {
				fewest = min(fewest, bits.OnesCount(set))
			}
		}

		leaving, possible := Choose(pods, needs, func(pod *snapshot.Pod, need int) int64 { return has[pod.Name][need] })
		var chosen uint
		for _, pod := range leaving {
			chosen |= 1 << (pod.Name[0] - '0')
		}
		if possible != (fewest <= len(pods)) || (possible && (!isEnough(chosen) || len(leaving) != fewest)) {
			t.Fatalf("for %v of %v, got %v; the fewest are %d", needs, has, leaving, fewest)
		}
	}
}
