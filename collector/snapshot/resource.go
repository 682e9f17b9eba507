package snapshot

import "strings"

// The resources that have names of their own. The first two can be resized, and each pod requests one of the last.
const (
	ResourceCPU     = "cpu"
	ResourceMemory  = "memory"
	ResourceStorage = "ephemeral-storage"
	ResourcePods    = "pods"
)

// IsDevice reports whether a resource is an extended one, such as example.com/gpu. No DRA driver has such a name.
func IsDevice(resource string) bool { return strings.Contains(resource, "/") }

// IsHugePages reports whether a resource is huge pages of some size.
func IsHugePages(resource string) bool { return strings.HasPrefix(resource, "hugepages-") }

// IsInBytes reports whether a resource is memory, huge pages or storage.
func IsInBytes(resource string) bool {
	return resource == ResourceMemory || resource == ResourceStorage || IsHugePages(resource)
}

// IsClaim reports whether a resource in a container's status is a DRA claim, and not a plugin's.
func IsClaim(resource string) bool { return strings.HasPrefix(resource, "claim:") }
