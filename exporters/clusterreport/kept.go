package clusterreport

import (
	"errors"
	"reflect"
	"time"
)

// maxKeptBytes bounds what a report keeps of all nodes together. Laying it out as a table takes up to twice that again.
const maxKeptBytes = 96 << 20

// keep counts a row toward maxKeptBytes, and reports whether there is room for it.
func (c *coverage) keep(row any) bool {
	c.keptBytes += bytesOf(row)
	return c.keptBytes <= maxKeptBytes
}

// release undoes keep, for a row that a report has dropped.
func (c *coverage) release(row any) { c.keptBytes -= bytesOf(row) }

func bytesOf(row any) int { return int(reflect.TypeOf(row).Size()) + bytesBehind(reflect.ValueOf(row)) }

// Err implements Cluster.
func (c *coverage) Err() error {
	if c.keptBytes > maxKeptBytes {
		return errors.New("the nodes' answers together are larger than the limit of 96 MiB; ask for less with --namespace or --selector")
	}
	return nil
}

// bytesPerMapEntry is about what one of a set of CPUs takes, with its share of the map's empty slots.
const bytesPerMapEntry = 40

// bytesBehind is the memory that a value points to. What is shared counts each time, as it will in the output.
func bytesBehind(value reflect.Value) (bytes int) {
	switch value.Kind() {
	case reflect.String:
		return value.Len()
	case reflect.Pointer, reflect.Interface:
		if !value.IsNil() {
			return int(value.Elem().Type().Size()) + bytesBehind(value.Elem())
		}
	case reflect.Slice:
		bytes = value.Cap() * int(value.Type().Elem().Size())
		for i := range value.Len() {
			bytes += bytesBehind(value.Index(i))
		}
	case reflect.Map:
		for entry := value.MapRange(); entry.Next(); {
			bytes += bytesPerMapEntry + bytesBehind(entry.Key()) + bytesBehind(entry.Value())
		}
	case reflect.Struct:
		for i := 0; value.Type() != reflect.TypeFor[time.Time]() && i < value.NumField(); i++ {
			bytes += bytesBehind(value.Field(i))
		}
	default:
	}
	return bytes
}
