package input

import (
	"errors"
	"iter"
	"strings"

	"google.golang.org/protobuf/encoding/protowire"
)

// ErrMalformed is for bytes that are not a protobuf message.
var ErrMalformed = errors.New("malformed protobuf")

// Wire walks protobuf messages in place, and remembers whether any was malformed.
//
// Generated code would build every field: a pod's env values, or several objects for each of 400,000 devices. It
// also refuses a whole reply over one name that is not UTF-8.
type Wire struct{ Err error }

// WireField is one occurrence of a field.
type WireField struct {
	Number protowire.Number
	// IsVarint says whether Varint or Bytes holds the value.
	IsVarint bool
	Varint   uint64
	Bytes    []byte
}

// Text returns a string field as valid UTF-8.
func (f WireField) Text() string { return Text(string(f.Bytes)) }

// Text replaces what is not UTF-8, which neither Prometheus nor OTLP accepts.
func Text(text string) string { return strings.ToValidUTF8(text, "\uFFFD") }

// Fields yields the varint and length-delimited fields of a message.
func (w *Wire) Fields(message []byte) iter.Seq[WireField] {
	return func(yield func(WireField) bool) {
		for len(message) > 0 {
			field, size, wanted := nextField(message)
			if size < 0 {
				w.Err = ErrMalformed
				return
			}
			message = message[size:]
			if wanted && !yield(field) {
				return
			}
		}
	}
}

func nextField(message []byte) (field WireField, size int, wanted bool) {
	number, kind, tagSize := protowire.ConsumeTag(message)
	if tagSize < 0 {
		return field, tagSize, false
	}
	field = WireField{Number: number, IsVarint: kind == protowire.VarintType}
	switch {
	case field.IsVarint:
		field.Varint, size = protowire.ConsumeVarint(message[tagSize:])
	case kind == protowire.BytesType:
		field.Bytes, size = protowire.ConsumeBytes(message[tagSize:])
	default:
		size = protowire.ConsumeFieldValue(number, kind, message[tagSize:])
	}
	if size < 0 {
		return field, size, false
	}
	return field, tagSize + size, field.IsVarint || kind == protowire.BytesType
}

// Each yields the occurrences of a repeated field of strings or messages.
func (w *Wire) Each(message []byte, number protowire.Number) iter.Seq[WireField] {
	return func(yield func(WireField) bool) {
		for field := range w.Fields(message) {
			if field.Number == number && !yield(field) {
				return
			}
		}
	}
}

// Last returns a singular field of a message, or the zero WireField.
func (w *Wire) Last(message []byte, number protowire.Number) WireField {
	var last WireField
	for field := range w.Fields(message) {
		if field.Number == number {
			last = field
		}
	}
	return last
}

// Varints yields the numbers in one occurrence of a repeated field, packed or not.
func (w *Wire) Varints(field WireField) iter.Seq[uint64] {
	return func(yield func(uint64) bool) {
		if field.IsVarint {
			yield(field.Varint)
			return
		}
		for packed := field.Bytes; len(packed) > 0; {
			value, size := protowire.ConsumeVarint(packed)
			if size < 0 {
				w.Err = ErrMalformed
				return
			}
			packed = packed[size:]
			if !yield(value) {
				return
			}
		}
	}
}
