package collector

import (
	"context"
	"time"

	"github.com/podresources/podresources-exporter/collector/internal/lifecycle"
	"github.com/podresources/podresources-exporter/collector/internal/source/cgroup"
	"github.com/podresources/podresources-exporter/collector/internal/source/checkpoint"
	"github.com/podresources/podresources-exporter/collector/internal/source/input"
	"github.com/podresources/podresources-exporter/collector/internal/source/podresources"
	"github.com/podresources/podresources-exporter/collector/internal/source/pods"
	"github.com/podresources/podresources-exporter/collector/internal/source/topology"
	"github.com/podresources/podresources-exporter/collector/snapshot"
)

// podUpdateBacklog holds the pod events that come during a slow poll. Beyond it, the watch waits.
const podUpdateBacklog = 256

// sources is all of a Collector's I/O. A source that is not configured is nil.
type sources struct {
	config  *Config
	clock   *steadyClock
	kubelet podresources.Client

	list        *polled[podresources.Listing]
	allocatable *polled[snapshot.Holding]
	checkpoints *polled[checkpoint.Files]
	watch       *watched
	logs        *polled[pods.Names]
	topology    *polled[topology.Topology]
	cgroups     *polled[cgroup.Reading]

	cgroupReader *cgroup.Reader
	believed     believedFiles
	// ordered is every configured source's health, in the order of a snapshot.
	ordered []*health
	polled  []poller
	close   func()
}

type poller interface {
	begin(context.Context, *steadyClock)
	await(context.Context, *steadyClock, time.Duration)
	expiry(maxAge time.Duration) time.Time
}

func newSources(config *Config, clock *steadyClock) (*sources, error) {
	s := &sources{config: config, clock: clock, kubelet: podresources.NewClient(config.KubeletRootDir, config.MaxReplySize)}
	list, allocatable := s.kubelet.List(), s.kubelet.Allocatable()
	s.list = addPolled(s, snapshot.SourcePodResources, s.kubelet.Path(), list.Read)
	s.allocatable = addPolled(s, snapshot.SourceAllocatable, s.kubelet.Path(), allocatable.Read)
	s.close = func() {
		s.list.join()
		s.allocatable.join()
		list.Close()
		allocatable.Close()
	}
	if !config.DisableCheckpoints {
		s.checkpoints = addPolled(s, snapshot.SourceCheckpoints, config.KubeletRootDir, checkpoint.NewReader(config.KubeletRootDir).Read)
	}
	if err := s.addPods(); err != nil {
		return nil, err
	}
	s.topology = addPolled(s, snapshot.SourceTopology, config.SysfsDir, topology.NewReader(config.SysfsDir).Read)
	// Only pod status has the container IDs that name cgroups.
	if !config.DisableCgroups && s.watch != nil {
		s.cgroupReader = cgroup.NewReader(config.CgroupfsDir)
		s.cgroups = addPolled[cgroup.Reading](s, snapshot.SourceCgroups, config.CgroupfsDir, nil)
	}
	return s, nil
}

func (s *sources) addPods() (err error) {
	var watch *pods.Watch
	switch config := s.config; config.PodsSource {
	case PodsAPIServer:
		if watch, err = pods.WatchAPIServer(config.Kubeconfig, config.NodeName, config.PollTimeout); err != nil {
			return err
		}
	case PodsKubelet:
		watch = pods.WatchKubelet(input.Socket{Path: pods.SocketPath(config.KubeletRootDir), MaxReplySize: config.MaxReplySize}, config.PollTimeout)
	case PodsLogs:
		s.logs = addPolled(s, snapshot.SourcePods, config.PodLogsDir, (&pods.LogReader{Dir: config.PodLogsDir}).Read)
		return nil
	default:
		return nil
	}
	s.watch = &watched{health: s.newHealth(snapshot.SourcePods, watch.Target), follower: watch, updates: make(chan podUpdate, podUpdateBacklog)}
	s.ordered = append(s.ordered, &s.watch.health)
	return nil
}

func (s *sources) newHealth(name snapshot.SourceName, target string) health {
	return health{Source: snapshot.Source{Name: name, Target: target}, logger: s.config.Logger}
}

func addPolled[T any](s *sources, name snapshot.SourceName, target string, read func(context.Context) (*T, *snapshot.Failure)) *polled[T] {
	source := &polled[T]{health: s.newHealth(name, target), read: read}
	s.ordered, s.polled = append(s.ordered, &source.health), append(s.polled, source)
	return source
}

func (s *sources) podUpdates() chan podUpdate {
	if s.watch == nil {
		return nil
	}
	return s.watch.updates
}

func (s *sources) readAll(ctx context.Context, node *node) {
	if s.cgroups != nil {
		var targets []cgroup.Target
		if s.podsUsable(s.clock.Now()) {
			targets = node.pods.cgroupTargets()
		}
		inDoubt := podsInDoubt(node.last)
		s.cgroups.read = func(context.Context) (*cgroup.Reading, *snapshot.Failure) {
			return s.cgroupReader.Read(targets, inDoubt)
		}
	}
	s.read(ctx, s.polled...)
}

func (s *sources) readCheckpoints(ctx context.Context) {
	if s.checkpoints.pending == nil { // else the disk hangs, and each event would wait for it
		s.read(ctx, s.checkpoints)
	}
}

func (s *sources) read(ctx context.Context, pollers ...poller) {
	ctx, cancel := context.WithTimeout(ctx, s.config.PollTimeout)
	defer cancel()
	for _, source := range pollers {
		source.begin(ctx, s.clock)
	}
	for _, source := range pollers {
		source.await(ctx, s.clock, s.config.MaxAge)
	}
	if s.checkpoints != nil {
		s.believed.update(s.clock.Now(), s.checkpoints.lastGood, s.config.MaxAge)
	}
}

// nextExpiry returns when the next stale data goes, or zero.
func (s *sources) nextExpiry() time.Time {
	next := s.believed.expiry(s.config.MaxAge)
	for _, source := range s.polled {
		next = lifecycle.Earliest(next, source.expiry(s.config.MaxAge))
	}
	if watch := s.watch; watch != nil && !watch.Up && s.podsUsable(s.clock.Now()) {
		next = lifecycle.Earliest(next, watch.LastSuccess.Add(s.config.MaxAge))
	}
	return next
}

func (s *sources) podsUsable(now time.Time) bool {
	return s.watch.Up || (!s.watch.LastSuccess.IsZero() && now.Sub(s.watch.LastSuccess) < s.config.MaxAge)
}

func (s *sources) inputs(now time.Time) inputs {
	in := inputs{
		listing: s.list.value, listingFresh: s.list.fresh,
		allocatable: s.allocatable.value, allocatableFresh: s.allocatable.fresh,
		topology: s.topology.value,
		shown:    s.believed.shown, trusted: s.believed.trusted, sizesFailing: s.believed.sizesFailing,
	}
	if s.checkpoints != nil {
		in.files = s.checkpoints.value
	}
	if s.cgroups != nil {
		in.cgroups, in.cgroupsFresh = s.cgroups.value, s.cgroups.fresh
	}
	if s.logs != nil {
		in.names, in.podsFresh = s.logs.value, s.logs.fresh
	}
	if s.watch != nil {
		in.hasStatus, in.podsFresh = s.podsUsable(now), s.watch.Up
	}
	return in
}

// health returns every source's health, and an event if any has changed since the last call.
func (s *sources) health(pollStart, now time.Time) ([]snapshot.Source, *snapshot.HealthChanged) {
	if s.watch != nil {
		s.watch.readStart, s.watch.readEnd = pollStart, now
		if s.watch.Up {
			s.watch.LastSuccess = now // a connected watch is fresh, however quiet
		}
	}
	all := make([]snapshot.Source, len(s.ordered))
	changed := false
	for i, source := range s.ordered {
		all[i], changed = source.Source, changed || source.changed
	}
	if !changed {
		return all, nil
	}
	during := func(at time.Time) time.Time { return pollStart.Add(max(at.Sub(pollStart), 0)) }
	event := &snapshot.HealthChanged{Start: pollStart, End: during(now)}
	for _, source := range s.ordered {
		event.Reads = append(event.Reads, snapshot.SourceRead{Source: source.Source, Changed: source.changed, Start: during(source.readStart), End: during(source.readEnd)})
		source.changed = false
	}
	return all, event
}
