package prometheus

import (
	"reflect"

	"github.com/podresources/podresources-exporter/collector/snapshot"
)

// samePod is reflect.DeepEqual without its search for cycles, which allocates and would take a tenth of a busy node's CPU.
func samePod(a, b *snapshot.Pod) bool { return sameValue(reflect.ValueOf(a), reflect.ValueOf(b)) }

// sameValue takes two values of one type. Two maps differ unless they are the same one, which costs only an encoding.
func sameValue(a, b reflect.Value) bool {
	switch a.Kind() {
	case reflect.Pointer:
		return a.Pointer() == b.Pointer() || (!a.IsNil() && !b.IsNil() && sameValue(a.Elem(), b.Elem()))
	case reflect.Slice:
		return a.Len() == b.Len() && (a.Pointer() == b.Pointer() || (a.IsNil() == b.IsNil() && sameElements(a, b)))
	case reflect.Array:
		return sameElements(a, b)
	case reflect.Struct:
		for i := range a.NumField() {
			if !sameValue(a.Field(i), b.Field(i)) {
				return false
			}
		}
		return true
	case reflect.Map:
		return a.Pointer() == b.Pointer()
	default:
		return a.Equal(b)
	}
}

func sameElements(a, b reflect.Value) bool {
	for i := range a.Len() {
		if !sameValue(a.Index(i), b.Index(i)) {
			return false
		}
	}
	return true
}
