package snapshot

import (
	"reflect"
	"time"
)

// bytesPerMapEntry is about what an entry takes, with its share of the map's empty slots.
const bytesPerMapEntry = 40

// BytesOf estimates the memory that a value takes, for a limit on what is kept of a server's replies. What is shared
// counts each time. The value must have no cycle.
func BytesOf(value any) int {
	return int(reflect.TypeOf(value).Size()) + bytesBehind(reflect.ValueOf(value))
}

// bytesBehind is the memory that a value points to.
func bytesBehind(value reflect.Value) (bytes int) {
	switch kind := value.Kind(); {
	case kind == reflect.String:
		return value.Len()
	case (kind == reflect.Pointer || kind == reflect.Interface) && !value.IsNil():
		return int(value.Elem().Type().Size()) + bytesBehind(value.Elem())
	case kind == reflect.Slice:
		bytes = value.Cap() * int(value.Type().Elem().Size())
		for i := range value.Len() {
			bytes += bytesBehind(value.Index(i))
		}
	case kind == reflect.Map:
		for entry := value.MapRange(); entry.Next(); {
			bytes += bytesPerMapEntry + bytesBehind(entry.Key()) + bytesBehind(entry.Value())
		}
	case kind == reflect.Struct && value.Type() != reflect.TypeFor[time.Time](): // a time shares its zone
		for i := range value.NumField() {
			bytes += bytesBehind(value.Field(i))
		}
	}
	return bytes
}
