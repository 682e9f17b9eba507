package findings

import (
	"cmp"
	"path/filepath"
	"slices"

	"github.com/podresources/podresources-exporter/collector/internal/polldata"
	"github.com/podresources/podresources-exporter/collector/snapshot"
)

// causes knows which finding explains which. No finding can explain itself through others, so every fault has a root.
type causes struct {
	node   *node
	byID   map[string]*dated
	byKind map[snapshot.FindingKind][]*dated
	// unhealthy has the findings of that kind by device ID.
	unhealthy map[string][]*dated
}

// indexCauses takes unconfirmed findings too, so that an effect with a shorter wait does not alert before its cause.
func indexCauses(n *node, findings []dated) *causes {
	c := &causes{node: n, byID: map[string]*dated{}, byKind: map[snapshot.FindingKind][]*dated{}, unhealthy: map[string][]*dated{}}
	for i := range findings {
		finding := &findings[i]
		c.byID[finding.ID] = cmp.Or(c.byID[finding.ID], finding)
		c.byKind[finding.Kind] = append(c.byKind[finding.Kind], finding)
		if finding.Kind == snapshot.KindDeviceUnhealthy {
			for _, id := range finding.About {
				c.unhealthy[id] = append(c.unhealthy[id], finding)
			}
		}
	}
	return c
}

// of returns the finding that explains one, or nil.
func (c *causes) of(effect *dated) *dated {
	switch effect.Kind {
	case snapshot.KindSourceDown:
		return c.ofSourceDown(snapshot.SourceName(effect.Subject))
	case snapshot.KindCheckpoint, snapshot.KindStateRefused, snapshot.KindConfigRefused,
		snapshot.KindDevicesNotAdvertised, snapshot.KindReleaseStuck, snapshot.KindClaimNotPrepared:
		return c.kubeletNotStarting()
	case snapshot.KindCPUsLeaked:
		return c.about(snapshot.KindStateRefused, effect.Subject)
	case snapshot.KindDeviceUnavailable:
		return cmp.Or(c.deadPlugin(effect.Resource), c.unhealthyForEachPart(effect))
	case snapshot.KindDeviceUnhealthy:
		return c.deadPlugin(effect.Resource)
	case snapshot.KindDeviceTainted:
		return firstThat(c.unhealthy[effect.Subject], func(*dated) bool { return true })
	case snapshot.KindDrift:
		return c.killsUnderPodCgroup(effect)
	default:
		return nil
	}
}

// killsUnderPodCgroup returns the finding that already tells of a pod's cgroup that kept a low memory limit.
func (c *causes) killsUnderPodCgroup(drift *dated) *dated {
	if drift.Container != "" || !slices.Contains(drift.About, snapshot.MemoryLimit.String()) {
		return nil
	}
	return c.about(snapshot.KindOOMAfterResize, drift.Subject)
}

func (c *causes) ofSourceDown(name snapshot.SourceName) *dated {
	kubelet := c.about(snapshot.KindSourceDown, string(snapshot.SourcePodResources))
	switch name {
	case snapshot.SourcePodResources:
		return c.ofKubeletDown()
	case snapshot.SourceAllocatable, snapshot.SourceConfig:
		return cmp.Or(c.ofKubeletDown(), kubelet)
	case snapshot.SourceCheckpoints:
		// A dead relay, a wrong root directory or a lack of rights fails both in the same way.
		if c.failureReason(name) == c.failureReason(snapshot.SourcePodResources) {
			return cmp.Or(c.corruptFile(), kubelet)
		}
		return c.corruptFile()
	case snapshot.SourcePods:
		if isOnNode := filepath.IsAbs(c.node.Source(name).Target); isOnNode { // the kubelet's own socket, or its logs
			return cmp.Or(c.ofKubeletDown(), kubelet)
		}
		return nil
	case snapshot.SourceNode, snapshot.SourceSlices: // they come from the same API server
		return c.about(snapshot.KindSourceDown, string(snapshot.SourcePods))
	default:
		return nil
	}
}

// ofKubeletDown passes over stale files: with the relay dead, they say nothing of why the kubelet is out of reach.
func (c *causes) ofKubeletDown() *dated {
	if !c.node.KubeletIsDown() {
		return c.kubeletNotStarting()
	}
	refusedState := firstThat(c.byKind[snapshot.KindStateRefused], func(file *dated) bool { return !file.Stale })
	undecodable := firstThat(c.byKind[snapshot.KindConfigRefused], func(file *dated) bool {
		return !file.Stale && file.Subject == polldata.ConfigFileName
	})
	return cmp.Or(c.kubeletNotStarting(), c.corruptFile(), refusedState, undecodable)
}

func (c *causes) kubeletNotStarting() *dated {
	return c.about(snapshot.KindKubeletNotStarting, kubeletSubject)
}

func (c *causes) corruptFile() *dated {
	return firstThat(c.byKind[snapshot.KindCheckpoint], func(file *dated) bool { return !file.Stale && !isUnsupportedFile(file) })
}

// deadPlugin returns the node's finding on a resource of which the kubelet offers nothing. There is none if all is held.
func (c *causes) deadPlugin(resource string) *dated {
	offered := c.node.State.Allocatable
	if offered == nil || len(offered.DevicesOf(resource)) > 0 {
		return nil
	}
	return c.about(snapshot.KindDeviceLost, resource)
}

func (c *causes) unhealthyForEachPart(unavailable *dated) (cause *dated) {
	for _, device := range unavailable.Parts {
		cause = firstThat(c.unhealthy[device.Name], func(unhealthy *dated) bool {
			return unhealthy.Subject == unavailable.Subject && unhealthy.Resource == unavailable.Resource
		})
		if cause == nil {
			return nil
		}
	}
	return cause
}

func (c *causes) about(kind snapshot.FindingKind, subject string) *dated {
	return firstThat(c.byKind[kind], func(finding *dated) bool { return finding.Subject == subject })
}

func (c *causes) failureReason(name snapshot.SourceName) snapshot.Reason {
	return cmp.Or(c.node.Source(name).Failure, &snapshot.Failure{}).Reason
}

func firstThat(findings []*dated, matches func(*dated) bool) *dated {
	if i := slices.IndexFunc(findings, matches); i >= 0 {
		return findings[i]
	}
	return nil
}
