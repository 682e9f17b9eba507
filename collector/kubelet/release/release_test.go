package release

import "testing"

func TestAReleaseHasOrLacksABehaviorOnlyWhereItIsKnown(t *testing.T) {
	for _, test := range []struct {
		version    string
		behavior   Behavior
		has, lacks bool
	}{
		{"v1.36.3", OverheadCountsTwice, false, true},
		{"v1.37.2-eks-4096722", OverheadCountsTwice, true, false},
		{"v1.38.0-rc.0", OverheadCountsTwice, false, true},
		{"v1.38.0-rc.0", SchedulerPreempts, true, false},
		{"v1.45.1+k3s1", SchedulerPreempts, true, false},
		{"v1.31.9", ResizeSubresource, false, true},
		{"", ResizeSubresource, false, false},
		{"latest", ResizeSubresource, false, false},
	} {
		release := Parse(test.version)
		if has, lacks := release.Has(test.behavior), release.Lacks(test.behavior); has != test.has || lacks != test.lacks {
			t.Errorf("%q, behavior %d: has is %t and lacks is %t", test.version, test.behavior, has, lacks)
		}
	}
}
