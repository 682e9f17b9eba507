package prometheus

import (
	"reflect"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"github.com/prometheus/common/expfmt"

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
	case kind == reflect.Map:
		value.Set(reflect.MakeMap(value.Type()))
		key, element := reflect.New(value.Type().Key()).Elem(), reflect.New(value.Type().Elem()).Elem()
		f.fill(key)
		f.fill(element)
		value.SetMapIndex(key, element)
	case kind == reflect.Struct:
		for i := range value.NumField() {
			if value.Field(i).CanSet() {
				f.fill(value.Field(i))
			}
		}
	}
}

func TestAChangeOfAnyFieldThatASeriesShowsIsSeen(t *testing.T) {
	h := NewHandler(Config{MaxDeviceIDs: 10}).(*handler)
	fill := func(odd int) (pod *snapshot.Pod, text string, filled int) {
		snap := &snapshot.Snapshot{State: &snapshot.State{Pods: make([]snapshot.Pod, 1)}}
		f := &filler{odd: odd}
		f.fill(reflect.ValueOf(&snap.Pods[0]).Elem())
		stored := newStored(expfmt.FmtText, h.stable, h.compressor, &h.series)
		return &snap.Pods[0], string(stored.encodePod(snap).encoded), f.filled
	}
	base, baseText, filled := fill(0)
	if twin, _, _ := fill(0); !haveSameSeries(base, twin) {
		t.Error("equal pods in memory of their own differ")
	}
	shown := 0
	for odd := 1; odd <= filled; odd++ {
		other, text, _ := fill(odd)
		if text == baseText {
			continue
		}
		shown++
		if haveSameSeries(base, other) || haveSameSeries(other, base) {
			t.Errorf("a change of value %d is not seen:\n%s", odd, cmp.Diff(baseText, text))
		}
	}
	if shown < 100 {
		t.Errorf("only %d of %d changes showed in a series", shown, filled)
	}
}
