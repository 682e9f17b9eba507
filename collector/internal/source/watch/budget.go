package watch

import (
	"reflect"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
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
	b.byObject[key] = len(key) + bytesBehind(reflect.ValueOf(kept))
	b.total += b.byObject[key]
	return b.total <= maxKeptMiB<<20
}

func (b *budget) forget(object metav1.Object) {
	key := budgetKey(object)
	b.total -= b.byObject[key]
	delete(b.byObject, key)
}

func budgetKey(object metav1.Object) string { return object.GetName() + "/" + string(object.GetUID()) }

// bytesBehind returns the memory that a value points to. The value must have no cycle.
func bytesBehind(value reflect.Value) (bytes int) {
	withOwn := func(value reflect.Value) int { return int(value.Type().Size()) + bytesBehind(value) }
	switch kind := value.Kind(); {
	case kind == reflect.String:
		return value.Len()
	case kind == reflect.Pointer && !value.IsNil():
		return withOwn(value.Elem())
	case kind == reflect.Slice:
		for i := range value.Len() {
			bytes += withOwn(value.Index(i))
		}
	case kind == reflect.Map:
		for entry := value.MapRange(); entry.Next(); {
			bytes += withOwn(entry.Key()) + withOwn(entry.Value())
		}
	case kind == reflect.Struct && value.Type() != reflect.TypeFor[time.Time](): // a time shares its zone
		for i := range value.NumField() {
			bytes += bytesBehind(value.Field(i))
		}
	}
	return bytes
}
