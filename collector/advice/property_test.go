package advice_test

import (
	"encoding/json"
	"errors"
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/equality"
	resourcehelper "k8s.io/component-helpers/resource"

	"github.com/podresources/podresources-exporter/collector/advice"
	"github.com/podresources/podresources-exporter/collector/kubelet/sizes"
	"github.com/podresources/podresources-exporter/collector/snapshot"
)

type dice struct{ *rand.Rand }

func (d dice) oneIn(n int) bool { return d.IntN(n) == 0 }

// some returns up to a number of tenths of a CPU, or of 32Mi, and at times an uneven amount.
func (d dice) some(name corev1.ResourceName, most int64) int64 {
	unit := map[corev1.ResourceName]int64{cpu: 100, memory: 32 * mi}[name]
	if d.oneIn(4) {
		return 20 + d.Int64N(most*unit)
	}
	return (1 + d.Int64N(most)) * unit
}

// resize gives a resource a new request above some least, and a limit if there is one or one is added.
func (d dice) resize(size *corev1.ResourceRequirements, name corev1.ResourceName, least int64, guaranteed, addLimit bool) {
	request := least + d.some(name, 20)
	size.Requests[name] = quantity(name, request)
	switch limit := amount(size.Limits, name); {
	case guaranteed:
		size.Limits[name] = quantity(name, request)
	case limit >= request && d.oneIn(3):
	case limit > 0 || addLimit:
		size.Limits[name] = quantity(name, request*(2+d.Int64N(5))/2)
	}
}

// cover makes pod-level sizes valid for their containers, and at times changes them anyway.
func (d dice) cover(spec *corev1.PodSpec, guaranteed, isNew bool) {
	for _, name := range names() {
		least := amount(resourcehelper.AggregateContainerRequests(&corev1.Pod{Spec: *spec}, resourcehelper.PodResourcesOptions{}), name)
		if isNew || least > amount(spec.Resources.Requests, name) || d.oneIn(3) {
			d.resize(spec.Resources, name, least, guaranteed, isNew && d.oneIn(2))
		}
		for _, container := range slices.Concat(spec.InitContainers, spec.Containers) {
			hasFinished := !isNew && !isSidecar(&container) && slices.ContainsFunc(spec.InitContainers, func(c corev1.Container) bool { return c.Name == container.Name })
			if limit := amount(spec.Resources.Limits, name); limit > 0 && amount(container.Resources.Limits, name) > limit && !hasFinished {
				container.Resources.Limits[name] = quantity(name, limit)
			}
		}
	}
}

func (d dice) spec() *corev1.PodSpec {
	spec, guaranteed, podLevel := &corev1.PodSpec{}, d.oneIn(3), d.oneIn(3)
	for i := range 1 + d.IntN(5) {
		container := corev1.Container{Name: fmt.Sprint("c", i), Resources: corev1.ResourceRequirements{Requests: list(0, 0), Limits: list(0, 0)}}
		for _, name := range names() {
			if whole := guaranteed && !podLevel; whole || i == 0 || !d.oneIn(4) {
				d.resize(&container.Resources, name, 0, whole && !d.oneIn(20), d.oneIn(2))
			}
			if d.oneIn(4) {
				container.ResizePolicy = append(container.ResizePolicy, corev1.ContainerResizePolicy{ResourceName: name, RestartPolicy: corev1.RestartContainer})
			}
		}
		if i == 0 || d.oneIn(3) {
			spec.Containers = append(spec.Containers, container)
			continue
		}
		if d.oneIn(2) {
			container.RestartPolicy = new(corev1.ContainerRestartPolicyAlways)
		}
		spec.InitContainers = append(spec.InitContainers, container)
	}
	if d.oneIn(3) {
		spec.Overhead = list(d.some(cpu, 3), d.some(memory, 3))
	}
	if podLevel {
		spec.Resources = &corev1.ResourceRequirements{Requests: list(0, 0), Limits: list(0, 0)}
		d.cover(spec, guaranteed, true)
	}
	return spec
}

// resized returns a spec that the API server takes after another.
func (d dice) resized(from *corev1.PodSpec) *corev1.PodSpec {
	guaranteed := classOf(from) == corev1.PodQOSGuaranteed
	for {
		spec := from.DeepCopy()
		for _, container := range slices.Concat(spec.InitContainers, spec.Containers) {
			isInit := !isSidecar(&container) && slices.ContainsFunc(spec.InitContainers, func(c corev1.Container) bool { return c.Name == container.Name })
			for _, name := range names() {
				if !isInit && d.oneIn(2) && (amount(container.Resources.Requests, name) > 0 || d.oneIn(8)) {
					d.resize(&container.Resources, name, 0, guaranteed && spec.Resources == nil, d.oneIn(20))
				}
			}
		}
		if spec.Resources != nil {
			d.cover(spec, guaranteed, false)
		}
		if refusal(from, spec) == nil {
			return spec
		}
	}
}

// trial is one pod's sizes, on a node where the other pods leave it some room.
type trial struct {
	desired, allocated, inForce *corev1.PodSpec
	// earlier has the specs that were in force, or about to be.
	earlier []*corev1.PodSpec
	room    corev1.ResourceList
}

func (c *trial) String() string {
	text, _ := json.Marshal(map[string]any{"desired": sizesOf(c.desired), "allocated": sizesOf(c.allocated), "in force": sizesOf(c.inForce), "room": c.room, "spec": c.desired})
	return string(text)
}

// state has what the checkpoints add to the status, or else only the status.
func (c *trial) state(pod *corev1.Pod, withCheckpoints bool) *snapshot.State {
	state := stateOf(amount(c.room, cpu)+1000, amount(c.room, memory)+mi, pod, running("other", list(1000, mi)))
	if trimmed := &state.Pods[0]; withCheckpoints {
		allocated, inForce := sizesOf(c.allocated), sizesOf(c.inForce)
		trimmed.Sizes.Allocated, trimmed.Sizes.Actuated = sizes.Size(allocated[""], snapshot.Unknown), sizes.Size(inForce[""], snapshot.Unknown)
		for i := range trimmed.Containers {
			container := &trimmed.Containers[i]
			container.Sizes.Allocated, container.Sizes.Actuated = sizes.Size(allocated[container.Name], snapshot.Unset), sizes.Size(inForce[container.Name], snapshot.Unset)
		}
	}
	return state
}

func (c *trial) fits(spec *corev1.PodSpec) bool {
	return !slices.ContainsFunc(names(), func(name corev1.ResourceName) bool { return amount(requestsOf(spec), name) > amount(c.room, name) })
}

func isSame(a, b *corev1.ResourceRequirements, name corev1.ResourceName) bool {
	return amount(a.Requests, name) == amount(b.Requests, name) && amount(a.Limits, name) == amount(b.Limits, name)
}

// check returns the spec after a line, or the promise that the line breaks.
func (c *trial) check(given *snapshot.ResizeAdvice) (*corev1.PodSpec, error) {
	after, err := patched(c.desired, given.Patch)
	if err == nil {
		err = refusal(c.desired, after)
	}
	if err != nil {
		return nil, err
	}
	if given.LimitsAlone && !equality.Semantic.DeepEqual(requestsOf(after), requestsOf(c.desired)) {
		return nil, errors.New("it changes a request")
	}
	if !given.LimitsAlone && !c.fits(after) {
		return nil, fmt.Errorf("the pod then asks for %v", requestsOf(after))
	}
	desired, inForce := sizesOf(c.desired), sizesOf(c.inForce)
	for _, name := range names() {
		for container, size := range sizesOf(after) {
			limit, before := amount(size.Limits, name), amount(inForce[container].Limits, name)
			if limit != amount(desired[container].Limits, name) && (limit < before || before == 0) {
				return nil, fmt.Errorf("it lowers the %s limit of %q", name, container)
			}
			if limit < before && !slices.Contains(given.StillLowers, container) {
				return nil, fmt.Errorf("it does not say that the %s limit of %q falls", name, container)
			}
			isReturn := slices.ContainsFunc(c.earlier, func(spec *corev1.PodSpec) bool { return isSame(size, sizesOf(spec)[container], name) })
			if !isReturn && !given.LimitsAlone && ratio(size, name).Cmp(ratio(desired[container], name)) > 0 {
				return nil, fmt.Errorf("it raises the %s ratio of %q", name, container)
			}
		}
		if len(c.earlier) == 1 && !given.LimitsAlone && ratio(totalsOf(after), name).Cmp(ratio(totalsOf(c.desired), name)) > 0 &&
			ratio(totalsOf(after), name).Cmp(ratio(totalsOf(c.earlier[0]), name)) > 0 && ratio(totalsOf(c.earlier[0]), name).Sign() > 0 {
			return nil, fmt.Errorf("it raises the whole pod's %s ratio", name)
		}
	}
	if want := c.restarted(after); !slices.Equal(given.Restarts, want) {
		return nil, fmt.Errorf("it restarts %v, and says %v", want, given.Restarts)
	}
	return after, nil
}

// restarted follows the kubelet's computePodResizeAction.
func (c *trial) restarted(after *corev1.PodSpec) (restarted []string) {
	effective := func(spec *corev1.PodSpec, container string, name corev1.ResourceName) [2]int64 {
		size := sizesOf(spec)[container]
		limit := amount(size.Limits, name)
		if limit == 0 && spec.Resources != nil {
			limit = amount(spec.Resources.Limits, name)
		}
		return [2]int64{amount(size.Requests, name), limit}
	}
	for _, container := range slices.Concat(slices.DeleteFunc(slices.Clone(after.InitContainers), func(c corev1.Container) bool { return !isSidecar(&c) }), after.Containers) {
		if slices.ContainsFunc(container.ResizePolicy, func(policy corev1.ContainerResizePolicy) bool {
			return effective(after, container.Name, policy.ResourceName) != effective(c.inForce, container.Name, policy.ResourceName)
		}) {
			restarted = append(restarted, container.Name)
		}
	}
	return restarted
}

// roomFor returns room that is mostly between what two specs ask.
func (d dice) roomFor(a, b *corev1.PodSpec) corev1.ResourceList {
	room := corev1.ResourceList{}
	for _, name := range names() {
		low, high := amount(requestsOf(a), name), amount(requestsOf(b), name)
		room[name] = quantity(name, max(low+d.Int64N(max(high-low, 0)*4/3+1), 1))
		if d.oneIn(20) {
			room[name] = quantity(name, max(low-1, 1))
		}
	}
	return room
}

func lowersLimit(from, to *corev1.PodSpec, name corev1.ResourceName) bool {
	for container, size := range sizesOf(to) {
		if limit, before := amount(size.Limits, name), amount(sizesOf(from)[container].Limits, name); limit > 0 && (limit < before || before == 0) {
			return true
		}
	}
	return false
}

const trials = 1500

func TestTheLineForADeferredResizeGoesThrough(t *testing.T) {
	t.Parallel()
	d, partial := dice{rand.New(rand.NewPCG(18, 1))}, 0
	for range trials {
		old := d.spec()
		c := &trial{desired: d.resized(old), allocated: old, inForce: old, earlier: []*corev1.PodSpec{old}}
		c.room = d.roomFor(old, c.desired)
		given := adviceForFirst(c.state(deferred(podOf("web", c.desired, old, old), 1, ""), d.oneIn(2)))
		if (given.Outlook == snapshot.RoomNow) != c.fits(c.desired) {
			t.Fatalf("the outlook is %q for %s", given.Outlook, c)
		}
		if given.Patch == "" {
			if !c.fits(c.desired) && c.fits(old) && refusal(c.desired, old) == nil {
				t.Fatalf("no line, though the old size would do, for %s", c)
			}
			continue
		}
		if _, err := c.check(given); err != nil {
			t.Fatalf("%v: %s for %s", err, given.Patch, c)
		}
		if !given.SetsBack {
			partial++
		}
	}
	if t.Log(partial, "lines give a part of the rise"); partial < trials/5 {
		t.Error("that is too few to show much")
	}
}

func TestTheLineForMemoryInUseLeavesNoLowerLimit(t *testing.T) {
	t.Parallel()
	d, lines := dice{rand.New(rand.NewPCG(18, 2))}, map[bool]int{}
	for range trials {
		old := d.spec()
		shrunk := d.resized(old)
		c, alsoDeferred := &trial{desired: shrunk, allocated: shrunk, inForce: old, earlier: []*corev1.PodSpec{old, shrunk}}, d.oneIn(2)
		if alsoDeferred {
			c.desired = d.resized(shrunk)
		}
		if c.room = d.roomFor(old, c.desired); !lowersLimit(old, shrunk, memory) {
			continue
		}
		pod := heldBack(podOf("web", c.desired, shrunk, old))
		if alsoDeferred {
			deferred(pod, 1, "")
		}
		given := adviceForFirst(c.state(pod, true))
		if given.Patch == "" {
			if !alsoDeferred && c.fits(old) && c.fits(shrunk) && refusal(c.desired, old) == nil {
				t.Fatalf("no line, though the old size would do, for %s", c)
			}
			continue
		}
		if after, err := c.check(given); err != nil || lowersLimit(old, after, memory) {
			t.Fatalf("%v: %s for %s", err, given.Patch, c)
		}
		lines[alsoDeferred]++
	}
	if t.Log("lines, by whether the pod was also deferred:", lines); min(lines[false], lines[true]) < trials/20 {
		t.Error("that is too few to show much")
	}
}

func TestTheLineThatRestoresASizePutsEveryLimitBack(t *testing.T) {
	t.Parallel()
	d, lines := dice{rand.New(rand.NewPCG(18, 3))}, 0
	for range trials {
		old := d.spec()
		now := d.resized(old)
		c := &trial{desired: now, allocated: now, inForce: now, earlier: []*corev1.PodSpec{old}, room: d.roomFor(now, old)}
		var changes []snapshot.SizeChange
		for container, size := range sizesOf(old) {
			changes = append(changes, snapshot.SizeChange{Container: container, Old: sizes.Size(size, snapshot.Unset), New: sizes.Size(sizesOf(now)[container], snapshot.Unset)})
		}
		state := c.state(podOf("web", now, now, now), d.oneIn(2))
		given := advice.NewNode(state).Restore(&state.Pods[0], changes)
		if given == nil {
			continue
		}
		if after, err := c.check(given); err != nil || lowersLimit(old, after, memory) || lowersLimit(old, after, cpu) {
			t.Fatalf("%v: %s for %s, which was %v", err, given.Patch, c, changes)
		}
		lines++
	}
	if t.Log(lines, "lines"); lines < trials/10 {
		t.Error("that is too few to show much")
	}
}
