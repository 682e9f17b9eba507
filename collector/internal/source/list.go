package source

import (
	"context"
	"time"

	"k8s.io/utils/clock"

	"github.com/podresources/podresources-exporter/collector/internal/polldata"
	"github.com/podresources/podresources-exporter/collector/internal/source/cgroup"
	"github.com/podresources/podresources-exporter/collector/internal/source/checkpoint"
	"github.com/podresources/podresources-exporter/collector/internal/source/controller"
	"github.com/podresources/podresources-exporter/collector/internal/source/dra"
	"github.com/podresources/podresources-exporter/collector/internal/source/isolation"
	"github.com/podresources/podresources-exporter/collector/internal/source/kubeletconfig"
	"github.com/podresources/podresources-exporter/collector/internal/source/node"
	"github.com/podresources/podresources-exporter/collector/internal/source/podresources"
	"github.com/podresources/podresources-exporter/collector/internal/source/pods"
	"github.com/podresources/podresources-exporter/collector/internal/source/topology"
	"github.com/podresources/podresources-exporter/collector/snapshot"
)

// addAll is the list of sources, in the order of a snapshot.
func (s *Sources) addAll() {
	config, into := &s.config, &s.readings

	list, allocatable := podresources.NewCalls(config.KubeletRootDir, config.Relay, config.MaxReplySize)
	listSource := addPolled(s, snapshot.SourcePodResources, list.Socket.Path, &into.Listing, whole(list.Read))
	allocatableSource := addPolled(s, snapshot.SourceAllocatable, list.Socket.Path, &into.Allocatable, whole(allocatable.Read))
	listSource.relay = config.Relay
	allocatableSource.relay = config.Relay
	s.kubelet = &kubeletStarts{readings: into, clock: config.Clock, socket: list.Socket}
	listSource.verify = s.kubelet.verifyList
	allocatableSource.verify = s.kubelet.verifyOffers
	s.cleanups = append(s.cleanups, listSource.wait, list.Socket.Close, allocatableSource.wait, allocatable.Socket.Close)

	if config.Checkpoints {
		addPolled(s, snapshot.SourceCheckpoints, config.KubeletRootDir, &into.Files, whole(checkpoint.NewReader(config.KubeletRootDir, config.Relay).Read)).relay = config.Relay
	}
	if config.PodWatch != nil {
		s.pods = addWatched(s, snapshot.SourcePods, &into.Pods, &watched[polldata.Pod, polldata.Pods]{
			watch: config.PodWatch, key: func(pod *polldata.Pod) string { return pod.NodeUID }, amend: pods.WithRejectionTime,
			wrap: func(pods map[string]*polldata.Pod) *polldata.Pods {
				return &polldata.Pods{ByNodeUID: pods, HasStatus: true}
			},
		})
	} else if config.PodLogsDir != "" {
		addPolled(s, snapshot.SourcePods, config.PodLogsDir, &into.Pods, whole((&pods.LogReader{Dir: config.PodLogsDir, Relay: config.Relay}).Read)).relay = config.Relay
	}
	addPolled(s, snapshot.SourceTopology, config.SysfsDir, &into.Topology, whole(topology.NewReader(config.SysfsDir).Read))

	// Only pod status has the container IDs that name cgroups.
	if config.Cgroups && config.PodWatch != nil {
		s.cgroups = cgroup.NewReader(config.CgroupfsDir, config.PollInterval)
		addPolled(s, snapshot.SourceCgroups, config.CgroupfsDir, &into.Cgroups, func(_ context.Context, wanted request) (*polldata.Cgroups, *snapshot.Failure) {
			return s.cgroups.Read(config.Clock.Now(), wanted.Pods.Value, wanted.focus)
		})
		meters := isolation.NewReader(config.ProcfsDir, config.SysfsDir, config.PollInterval)
		addLookup(s, &s.interference, func(_ context.Context, wanted request) (*polldata.Interference, *snapshot.Failure) {
			return meters.Read(config.Clock.Now(), wanted.Readings), nil
		})
	}
	if config.Server != nil {
		s.addAPIServer()
	}
	s.addKubeletConfig()
	if config.State != nil {
		s.state = s.addHealth(snapshot.SourceState, config.State.Path())
	}
	locator := topology.NewLocator(config.SysfsDir)
	addLookup(s, &into.Locations, func(_ context.Context, wanted request) (*polldata.Locations, *snapshot.Failure) {
		return locator.Read(wanted.Listing.Value, wanted.Allocatable.Value), nil
	})
}

// addAPIServer adds what is read from there besides the pods.
func (s *Sources) addAPIServer() {
	config, into := &s.config, &s.readings
	nodes := node.NewReader(config.Server, config.NodeName, config.Clock)
	addPolled(s, snapshot.SourceNode, config.Server.Address, &into.Node, func(ctx context.Context, wanted request) (*polldata.Node, *snapshot.Failure) {
		return nodes.Read(ctx, wanted.focus.NodeReadDue)
	}).optional = true
	controllers := controller.NewReader(config.Server, config.Clock)
	into.Templates = polldata.Reading[polldata.Templates]{Value: &polldata.Templates{}, Fresh: true} // each is unknown until it is asked for
	addLookup(s, &into.Templates, func(ctx context.Context, wanted request) (*polldata.Templates, *snapshot.Failure) {
		return controllers.Read(ctx, wanted.Pods.Value, wanted.focus.Raised), nil
	})
	if !config.Slices {
		return
	}
	s.slices = addWatched(s, snapshot.SourceSlices, &into.Slices, &watched[polldata.Slice, polldata.Slices]{
		watch: dra.WatchSlices(config.Server, config.NodeName, config.Timeout, clock.RealClock{}),
		key:   func(slice *polldata.Slice) string { return slice.Name },
		wrap:  func(byName map[string]*polldata.Slice) *polldata.Slices { return &polldata.Slices{ByName: byName} },
	})
	if !config.SlicesRequired {
		s.slices.optional = true
		s.slices.watch.RefusedRetry = 10 * time.Minute
	}
	claims := dra.NewClaimReader(config.Server, config.Clock)
	into.AdminAccess = polldata.Reading[polldata.AdminAccess]{Value: &polldata.AdminAccess{}, Fresh: true} // each claim is unknown until it is asked for
	addLookup(s, &into.AdminAccess, func(ctx context.Context, wanted request) (*polldata.AdminAccess, *snapshot.Failure) {
		return claims.Read(ctx, wanted.Listing.Value), nil
	})
}

// addKubeletConfig reads after the kubelet has answered, which tells when it started and whether it works.
func (s *Sources) addKubeletConfig() {
	config, into := &s.config, &s.readings
	reader := &kubeletconfig.Reader{
		KubeletRoot: config.KubeletRootDir, Relay: config.Relay, Port: config.KubeletPort, ReadsFile: config.Checkpoints, Clock: config.Clock,
	}
	source := addLookup(s, &into.Config, func(ctx context.Context, wanted request) (*polldata.Config, *snapshot.Failure) {
		var kubeletStart time.Time
		// Without pod status, nothing shows that an empty list is from a kubelet that is about to exit.
		if wanted.Listing.Fresh && (len(wanted.Listing.Value.Pods) > 0 || wanted.HasFreshStatus()) {
			kubeletStart = wanted.Kubelet.StartedAt
		}
		var addresses []string
		if wanted.Node.Value != nil {
			addresses = wanted.Node.Value.Addresses
		}
		return reader.Read(ctx, kubeletStart, addresses)
	})
	if config.KubeletPort != nil {
		source.health = s.addHealth(snapshot.SourceConfig, config.KubeletPort.URL)
		source.optional = true
		source.neverDown = true
	}
}
