package polldata

import "github.com/podresources/podresources-exporter/collector/snapshot"

// IsDown reports whether a source, or a state file that a rule can need, has been read and now fails. One that was never
// read is absent instead, and a check does without it. The subject is that of the finding.
func (r *Readings) IsDown(source snapshot.SourceName, subject string) bool {
	switch source {
	case snapshot.SourcePodResources:
		return r.Listing.IsDown()
	case snapshot.SourceAllocatable:
		return r.Allocatable.IsDown()
	case snapshot.SourceCheckpoints:
		return r.Files.IsDown()
	case snapshot.SourcePods:
		return r.Pods.IsDown()
	case snapshot.SourceTopology:
		return r.Topology.IsDown()
	case snapshot.SourceCgroups:
		return r.Cgroups.IsDown()
	case snapshot.SourceNode:
		return r.Node.IsDown()
	case snapshot.SourceSlices:
		return r.Slices.IsDown()
	case snapshot.SourceConfig:
		return r.Config.IsDown()
	case snapshot.FileOfCPUs:
		return r.Contents[CPUFile].IsDown()
	case snapshot.FilesOfSizes: // once they have expired, the status gives the sizes
		return r.Contents[AllocatedFile].IsStale() || r.Contents[ActuatedFile].IsStale()
	case snapshot.FileOfSubject:
		if subject == string(snapshot.FileOfCPUs) {
			return r.Contents[CPUFile].IsDown()
		}
		return r.Contents[MemoryFile].IsDown()
	default:
		return false
	}
}
