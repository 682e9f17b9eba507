package polldata

import "github.com/podresources/podresources-exporter/collector/snapshot"

// IsDown reports whether a source, or a state file that a rule can need, has been read and now fails. One that was never
// read, or has turned itself off, is absent instead, and a check does without it. The subject is that of the finding.
func (in *Inputs) IsDown(source snapshot.SourceName, subject string) bool {
	switch source {
	case snapshot.SourcePodResources:
		return in.Listing.IsDown()
	case snapshot.SourceAllocatable:
		return in.Allocatable.IsDown()
	case snapshot.SourceCheckpoints:
		return in.Files.IsDown()
	case snapshot.SourcePods:
		return in.Pods.IsDown()
	case snapshot.SourceTopology:
		return in.Topology.IsDown()
	case snapshot.SourceCgroups:
		return in.Cgroups.IsDown()
	case snapshot.SourceNode:
		return in.Node.IsDown() && in.Reads(source)
	case snapshot.SourceSlices:
		return in.Slices.IsDown() && in.Reads(source)
	case snapshot.FileOfCPUs:
		return in.Contents[CPUFile].IsDown()
	case snapshot.FilesOfSizes: // once they have expired, the status gives the sizes
		return in.Contents[AllocatedFile].IsStale() || in.Contents[ActuatedFile].IsStale()
	case snapshot.FileOfSubject:
		if subject == ConfigFileName {
			return in.Files.IsDown()
		}
		if subject == string(snapshot.FileOfCPUs) {
			return in.Contents[CPUFile].IsDown()
		}
		return in.Contents[MemoryFile].IsDown()
	default:
		return false
	}
}
