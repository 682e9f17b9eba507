// Package source is the first stage of a poll, and does all of its I/O. For every source alike, it owns the health,
// the last good data and its expiry. Each subpackage is one reader.
package source

import (
	"cmp"
	"context"
	"log/slog"
	"sync"
	"time"

	"k8s.io/utils/clock"

	"github.com/podresources/podresources-exporter/collector/apiserver"
	"github.com/podresources/podresources-exporter/collector/internal/polldata"
	"github.com/podresources/podresources-exporter/collector/internal/source/cgroup"
	"github.com/podresources/podresources-exporter/collector/internal/source/checkpoint"
	"github.com/podresources/podresources-exporter/collector/internal/source/input"
	"github.com/podresources/podresources-exporter/collector/internal/source/kubeletconfig"
	"github.com/podresources/podresources-exporter/collector/internal/source/pods"
	"github.com/podresources/podresources-exporter/collector/snapshot"
)

// redialGap is how soon a kubelet that has gone is tried again.
const redialGap = 1500 * time.Millisecond

// Config says what to read.
type Config struct {
	KubeletRootDir, SysfsDir, CgroupfsDir, ProcfsDir string
	Relay                                            input.Relay
	Checkpoints, Cgroups                             bool
	// Pods come from PodWatch if it is set, else from PodLogsDir if that is.
	PodWatch   *pods.Watch
	PodLogsDir string
	// Server is nil where there is no API server to ask. A refusal turns Slices off unless they are required.
	Server                 *apiserver.Server
	NodeName               string
	Slices, SlicesRequired bool
	// KubeletPort is nil where the kubelet is not asked for its configuration.
	KubeletPort *kubeletconfig.Port
	// State is nil where the exporter keeps none.
	State StateFile

	MaxReplySize                  int
	PollInterval, Timeout, MaxAge time.Duration
	Clock                         clock.PassiveClock
	Logger                        *slog.Logger
}

// StateFile is the exporter's own. It is read and written apart from the polls, which only report its health.
type StateFile interface {
	Path() string
	Failure() *snapshot.Failure
}

// Sources reads one node. Its methods are for one goroutine.
type Sources struct {
	config   Config
	readings polldata.Readings
	// interference is apart from readings, which are the same while the node is.
	interference polldata.Reading[polldata.Interference]
	contents     checkpointCache
	kubelet      *kubeletStarts

	health          []*health
	polled, lookups []poller
	expiries        []func(now time.Time, maxAge time.Duration) time.Time
	followers       []func(ctx context.Context, notify func())
	// Each of these is nil unless it is watched.
	pods   *watched[polldata.Pod, polldata.Pods]
	slices *watched[polldata.Slice, polldata.Slices]
	files  *checkpoint.Watcher
	// cgroups is nil unless those are read.
	cgroups *cgroup.Reader
	// state is the health of Config.State.
	state *health

	changes  chan struct{}
	deadline time.Time
	cleanups []func()
}

type poller interface {
	begin(context.Context, request)
	finish(giveUp context.Context)
}

// New wires the sources. It dials nothing yet.
func New(config Config) *Sources {
	s := &Sources{config: config, changes: make(chan struct{}, 1)}
	for role := range s.contents {
		s.contents[role].reading = &s.readings.Contents[role]
		s.expiries = append(s.expiries, s.contents[role].expire)
	}
	s.addAll()
	return s
}

func (s *Sources) addHealth(name snapshot.SourceName, target string) *health {
	added := &health{Source: snapshot.Source{Name: name, Target: target}, logger: s.config.Logger}
	s.health = append(s.health, added)
	return added
}

func addPolled[T any](s *Sources, name snapshot.SourceName, target string, into *polldata.Reading[T], read readFunc[T]) *polled[T] {
	added := newPolled(s.addHealth(name, target), into, s.config.Clock, read)
	s.polled = append(s.polled, added)
	s.expiries = append(s.expiries, added.expire)
	return added
}

// addLookup adds a reader of details on what the kubelet has just answered. Its health is in no snapshot: what it
// cannot read is unknown.
func addLookup[T any](s *Sources, into *polldata.Reading[T], read readFunc[T]) *polled[T] {
	added := newPolled(&health{logger: slog.New(slog.DiscardHandler)}, into, s.config.Clock, read)
	s.lookups = append(s.lookups, added)
	return added
}

func addWatched[T, V any](s *Sources, name snapshot.SourceName, into *polldata.Reading[V], added *watched[T, V]) *watched[T, V] {
	added.health = s.addHealth(name, added.watch.Target)
	added.reading = into
	added.clock = s.config.Clock
	added.updates = make(chan *polldata.Update[T], updateBacklog)
	added.objects = map[string]*T{}
	s.expiries = append(s.expiries, added.expire)
	s.followers = append(s.followers, added.follow)
	return added
}

// Start follows the watches until the function that it returns is called. It waits for the first list or failure of each.
func (s *Sources) Start(ctx context.Context) (stop func()) {
	ctx, cancel := context.WithCancel(ctx)
	var running sync.WaitGroup
	var starting sync.WaitGroup
	for _, follow := range s.followers {
		starting.Add(1)
		started := sync.OnceFunc(starting.Done)
		running.Go(func() {
			defer started()
			follow(ctx, func() { s.notify(); started() })
		})
	}
	starting.Wait()
	return func() {
		cancel()
		running.Wait()
		for _, cleanup := range s.cleanups {
			cleanup()
		}
	}
}

// WatchFiles makes Changes tell of the state files too, and spares Read the cgroups that nobody has written to.
func (s *Sources) WatchFiles() {
	if s.config.Checkpoints {
		var err error
		s.files, err = checkpoint.NewWatcher(cmp.Or(string(s.config.Relay), s.config.KubeletRootDir), s.notify)
		s.keepWatch("checkpoints", s.files.Close, err)
	}
	if s.cgroups != nil {
		s.keepWatch("cgroups", s.cgroups.Close, s.cgroups.WatchWrites())
	}
}

// keepWatch has a watch stopped at the end, or logs why it did not start.
func (s *Sources) keepWatch(what string, stop func(), err error) {
	if err != nil {
		s.config.Logger.Warn("Cannot watch the "+what+", so only the timer notices their changes", "err", err,
			"remedy", "raise fs.inotify.max_user_instances on the node")
		return
	}
	s.cleanups = append(s.cleanups, stop)
}

func (s *Sources) notify() {
	select {
	case s.changes <- struct{}{}:
	default:
	}
}

// Changes receives once for any number of changes since the last Read began.
func (s *Sources) Changes() <-chan struct{} { return s.changes }

// Deadline returns when the sources must next be read even if nothing tells of a change, or zero.
func (s *Sources) Deadline() time.Time { return s.deadline }

// Read reads every source.
func (s *Sources) Read(ctx context.Context, focus polldata.Focus) *polldata.Inputs {
	started := s.config.Clock.Now()
	in := &polldata.Inputs{WatchesPods: s.pods != nil}
	if s.files != nil {
		s.files.Rearm()
	}
	select {
	case <-s.changes:
	default:
	}
	// The kubelet writes a checkpoint before the status that goes with it. In this order, no checkpoint is the older.
	if s.pods != nil {
		in.PodUpdates = s.pods.take(started)
	}
	if s.slices != nil {
		s.slices.take(started)
	}
	s.readTogether(ctx, s.polled, focus)
	s.readTogether(ctx, s.lookups, focus)

	in.Now = s.config.Clock.Now()
	s.contents.store(in.Now, s.readings.Files.IfFresh())
	s.deadline = s.kubelet.update(in.Now)
	for _, expire := range s.expiries {
		s.deadline = polldata.Earliest(s.deadline, expire(in.Now, s.config.MaxAge))
	}
	in.Readings = s.readings
	if measured := s.interference.Value; measured != nil {
		in.Disturbances = measured.Disturbances
	}
	if measured := s.interference.IfFresh(); measured != nil {
		in.Interference = measured.Containers
	}
	if s.state != nil {
		s.state.record(in.Now, s.config.State.Failure())
	}
	in.Health, in.HealthChange = reportHealth(s.health, started, in.Now)
	if in.KubeletIsDown() {
		s.deadline = polldata.Earliest(s.deadline, started.Add(redialGap))
	}
	return in
}

func (s *Sources) readTogether(ctx context.Context, sources []poller, focus polldata.Focus) {
	ctx, cancel := context.WithTimeout(ctx, s.config.Timeout)
	defer cancel()
	wanted := request{new(s.readings), focus}
	for _, source := range sources {
		source.begin(ctx, wanted)
	}
	for _, source := range sources {
		source.finish(ctx)
	}
}
