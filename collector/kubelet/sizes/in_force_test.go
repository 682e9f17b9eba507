package sizes

import (
	"testing"

	"github.com/podresources/podresources-exporter/collector/snapshot"
)

const (
	unknown = snapshot.Unknown
	unset   = snapshot.Unset
)

// cpuLimits returns a CPU limit at the four stages.
func cpuLimits(desired, allocated, actuated, actual snapshot.Amount) (sizes snapshot.Sizes) {
	sizes.Desired[snapshot.CPULimit] = desired
	sizes.Allocated[snapshot.CPULimit] = allocated
	sizes.Actuated[snapshot.CPULimit] = actuated
	sizes.Actual[snapshot.CPULimit] = actual
	return sizes
}

func TestTheSizeInForce(t *testing.T) {
	for name, test := range map[string]struct {
		part Part
		want snapshot.Amount
	}{
		"at rest":                       {Part{Running: true, Sizes: cpuLimits(500, 500, 500, 500)}, 500},
		"deferred":                      {Part{Running: true, Sizes: cpuLimits(900, 500, 500, 500)}, 500},
		"admitted, and not yet applied": {Part{Running: true, Sizes: cpuLimits(900, 900, 500, 500)}, 500},
		"the status lags":               {Part{Running: true, Sizes: cpuLimits(900, 900, 900, 500)}, 900},
		"the status alone":              {Part{Running: true, Sizes: cpuLimits(900, unknown, unknown, 500)}, 500},
		"the status rounds":             {Part{Running: true, Sizes: cpuLimits(417, unknown, unknown, 420)}, 417},
		"down, with a stale actuation":  {Part{Sizes: cpuLimits(900, 900, 500, 900)}, 900},
		"the spec alone":                {Part{Running: true, Sizes: cpuLimits(900, unknown, unknown, unknown)}, unknown},
		"no quota on exclusive CPUs":    {Part{Running: true, MayLackQuota: true, Sizes: cpuLimits(2000, unknown, unknown, unset)}, 2000},
		"raised by a claim":             {Part{Running: true, HasClaims: true, Sizes: cpuLimits(1000, unknown, unknown, 7000)}, 1000},
		"inherited from the pod":        {Part{Running: true, Sizes: cpuLimits(unset, unset, 2000, 2000), PodSizes: cpuLimits(2000, 2000, 2000, 2000)}, unset},
	} {
		test.part.Container = "app"
		if got := test.part.InForce(snapshot.CPULimit); got != test.want {
			t.Errorf("%s: got %d, want %d", name, got, test.want)
		}
	}
}

func TestThePodsCgroupMustAllowItsContainersLimits(t *testing.T) {
	running := snapshot.Container{Running: true, Sizes: cpuLimits(900, 900, 500, 500)}
	down := snapshot.Container{Sizes: cpuLimits(900, 900, 500, 900)}
	init := snapshot.Container{Init: true, Running: true, Sizes: cpuLimits(4000, 4000, 4000, 4000)}
	for name, test := range map[string]struct {
		pod  snapshot.Pod
		want snapshot.Amount
	}{
		"what runs, and what is to start": {snapshot.Pod{Containers: []snapshot.Container{init, running, down}}, 1400},
		"a pod-level limit":               {snapshot.Pod{Sizes: cpuLimits(3000, unknown, unknown, 100), Containers: []snapshot.Container{running}}, 3000},
		"the same, under a resize":        {snapshot.Pod{Sizes: cpuLimits(3000, unknown, unknown, 100), Resize: &snapshot.Resize{}}, unknown},
	} {
		if got := PodCgroupLimit(&test.pod, snapshot.CPULimit); got != test.want {
			t.Errorf("%s: got %d, want %d", name, got, test.want)
		}
	}
}

func TestRunsAsAllowsRoundingAndNoMore(t *testing.T) {
	for _, test := range []struct {
		field      snapshot.Field
		asked, got snapshot.Amount
		want       bool
	}{
		{snapshot.CPURequest, 1, 2, true},
		{snapshot.CPURequest, unset, 2, true},
		{snapshot.CPURequest, 100, 101, false},
		{snapshot.CPULimit, 417, 420, true},
		{snapshot.CPULimit, 1, 10, true},
		{snapshot.CPULimit, 420, 430, false},
		{snapshot.CPULimit, 417, 410, false},
		{snapshot.CPULimit, 417, unset, false},
		{snapshot.MemoryLimit, 100_000_001, 99_999_744, true},
		{snapshot.MemoryLimit, 1 << 20, 1<<20 - 4096, false},
		{snapshot.MemoryLimit, unset, 4096, false},
		{snapshot.MemoryRequest, 4097, 4096, false},
	} {
		if got := RunsAs(test.field, test.asked, test.got); got != test.want {
			t.Errorf("a %s of %d runs as %d: got %t", test.field, test.asked, test.got, got)
		}
	}
}
