package watch

import (
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/podresources/podresources-exporter/collector/snapshot"
)

// The limits on all of a node's objects of one kind. Kubernetes keeps up to 12,500 finished pods, and a node that
// refuses each new one can have them all.
const (
	maxListMiB = 512
	maxKeptMiB = 48
	// listTimeouts is how many timeouts a list may take in all, if it keeps coming. By default that is the minute
	// after which an API server ends it too.
	listTimeouts = 12
)

// budget adds up the memory of what is kept of a list and its watch. A count would not do, as one pod can have
// thousands of containers.
type budget struct {
	byObject map[string]int
	total    int
}

// keep counts what is kept of an object, and reports whether all is within the limit.
func (b *budget) keep(object metav1.Object, kept any) bool {
	key := budgetKey(object)
	b.byObject[key] = len(key) + snapshot.BytesOf(kept)
	b.total += b.byObject[key]
	return b.total <= maxKeptMiB<<20
}

func (b *budget) forget(object metav1.Object) {
	key := budgetKey(object)
	b.total -= b.byObject[key]
	delete(b.byObject, key)
}

func budgetKey(object metav1.Object) string { return object.GetName() + "/" + string(object.GetUID()) }
