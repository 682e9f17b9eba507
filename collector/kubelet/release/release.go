// Package release has the one table of what differs between Kubernetes releases.
package release

import "k8s.io/apimachinery/pkg/util/version"

// Release is a minor release of Kubernetes, such as 37 for 1.37.
type Release uint

// Unknown stands for a version that is not known, or cannot be read.
const Unknown Release = 0

// Parse reads a version such as "v1.34.3-eks-1".
func Parse(text string) Release {
	parsed, err := version.ParseGeneric(text)
	if err != nil {
		return Unknown
	}
	return Release(parsed.Minor())
}

// Has reports whether the release is known to behave in a way.
func (r Release) Has(behavior Behavior) bool {
	first, last := behavior.releases()
	return r != Unknown && first <= r && r <= last
}

// Lacks reports whether the release is known not to behave in a way.
func (r Release) Lacks(behavior Behavior) bool { return r != Unknown && !r.Has(behavior) }
