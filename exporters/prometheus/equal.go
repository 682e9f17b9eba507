package prometheus

import (
	"bytes"
	"reflect"
	"unsafe"

	"github.com/podresources/podresources-exporter/collector/snapshot"
)

// samePod is reflect.DeepEqual in a fraction of the time. Most fields of a pod that has not changed are copies, bit for
// bit, and need no walk.
func samePod(a, b *snapshot.Pod) bool {
	return sameValue(reflect.ValueOf(a).Elem(), reflect.ValueOf(b).Elem())
}

// sameValue takes two addressable values of one type, with no cycle.
func sameValue(a, b reflect.Value) bool {
	if bytes.Equal(memoryOf(a), memoryOf(b)) {
		return true
	}
	switch a.Kind() {
	case reflect.String:
		return a.String() == b.String()
	case reflect.Pointer:
		return !a.IsNil() && !b.IsNil() && sameValue(a.Elem(), b.Elem())
	case reflect.Slice:
		isSame := a.Len() == b.Len() && a.IsNil() == b.IsNil()
		for i := 0; isSame && i < a.Len(); i++ {
			isSame = sameValue(a.Index(i), b.Index(i))
		}
		return isSame
	case reflect.Struct:
		for i := range a.NumField() {
			if field := a.Field(i); !field.CanInterface() {
				return deepEqual(a, b)
			} else if !sameValue(field, b.Field(i)) {
				return false
			}
		}
		return true
	default:
		return deepEqual(a, b)
	}
}

func deepEqual(a, b reflect.Value) bool {
	return reflect.DeepEqual(a.Addr().Interface(), b.Addr().Interface())
}

func memoryOf(value reflect.Value) []byte {
	return unsafe.Slice((*byte)(unsafe.Pointer(value.UnsafeAddr())), value.Type().Size())
}
