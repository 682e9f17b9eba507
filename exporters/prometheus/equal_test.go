package prometheus

import (
	"reflect"
	"strings"
	"testing"
	"time"

	"github.com/podresources/podresources-exporter/collector/snapshot"
)

// filler gives every field of a value new memory. Only the value that it fills as number odd differs from run to run.
type filler struct{ filled, odd int }

func (f *filler) fill(value reflect.Value) {
	f.filled++
	number := 1 + int(oneIf(f.filled == f.odd))
	switch target := value.Addr().Interface().(type) {
	case *time.Time:
		*target = time.Unix(int64(number), 0)
	case *snapshot.IDSet:
		*target = snapshot.NewIDSet(number)
	default:
		f.fillByKind(value, number)
	}
}

func (f *filler) fillByKind(value reflect.Value, number int) {
	switch kind := value.Kind(); {
	case kind == reflect.String:
		value.SetString(strings.Clone("xab"[number:][:1]))
	case kind == reflect.Bool:
		value.SetBool(number == 1)
	case value.CanInt(), value.CanUint(), value.CanFloat():
		value.Set(reflect.ValueOf(number).Convert(value.Type()))
	case kind == reflect.Pointer && number == 1:
		value.Set(reflect.New(value.Type().Elem()))
		f.fill(value.Elem())
	case kind == reflect.Slice, kind == reflect.Array:
		if kind == reflect.Slice {
			value.Set(reflect.MakeSlice(value.Type(), number, number))
		}
		for i := range value.Len() {
			f.fill(value.Index(i))
		}
	case kind == reflect.Struct:
		for i := range value.NumField() {
			if value.Field(i).CanSet() {
				f.fill(value.Field(i))
			}
		}
	}
}

func TestSamePodAgreesWithDeepEqualOnAChangeOfAnyField(t *testing.T) {
	var base snapshot.Pod
	all := &filler{}
	all.fill(reflect.ValueOf(&base).Elem())
	differing := 0
	for odd := range all.filled + 1 {
		var other snapshot.Pod
		(&filler{odd: odd}).fill(reflect.ValueOf(&other).Elem())
		want := reflect.DeepEqual(&base, &other)
		if differing += int(oneIf(!want)); samePod(&base, &other) != want || samePod(&other, &base) != want {
			t.Errorf("with value %d changed, the pods are the same: %t, and samePod differs", odd, want)
		}
	}
	if differing < all.filled/2 {
		t.Errorf("only %d of %d changes made a difference", differing, all.filled)
	}
}
