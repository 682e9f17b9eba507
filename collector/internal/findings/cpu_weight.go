package findings

import (
	"math"

	"github.com/podresources/podresources-exporter/collector/snapshot"
)

const minShares, maxShares = 2, 262144

// hasOtherWeight reports whether the kernel's share of CPU for a container is known not to be its request's.
func hasOtherWeight(pod *snapshot.Pod, container *snapshot.Container, request snapshot.Amount) bool {
	// A claim or the platform can add to the request, and a container with none takes its pod's limit for one.
	if request == snapshot.Unknown || pod.Status.HasClaims || container.PlacedByPlatform ||
		(!container.Sizes.Desired[snapshot.CPURequest].IsSet() && pod.Sizes.Desired[snapshot.CPULimit].IsSet()) {
		return false
	}
	kernel, shares := container.Cgroup, min(max(min(int64(request), maxShares)*1024/1000, minShares), maxShares)
	if kernel.CPUShares > 0 {
		return kernel.CPUShares != shares
	}
	// The newer formula rounds up, and floating point can tip that either way.
	return kernel.CPUWeight > 0 && kernel.CPUWeight != linearWeight(shares) && math.Abs(float64(kernel.CPUWeight)-quadraticWeight(shares)-0.5) > 0.51
}

// linearWeight is the formula of runc before 1.3.2, and of crun before 1.23.
func linearWeight(shares int64) int64 { return 1 + (shares-minShares)*9999/(maxShares-minShares) }

// quadraticWeight is that of later ones, before it is rounded up. It gives the default weight for one CPU.
func quadraticWeight(shares int64) float64 {
	log := math.Log2(float64(shares))
	return math.Pow(10, (log*log+125*log)/612-7.0/34)
}
