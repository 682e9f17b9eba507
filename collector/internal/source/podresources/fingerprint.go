package podresources

import (
	"hash/maphash"

	"google.golang.org/protobuf/reflect/protoreflect"

	"github.com/podresources/podresources-exporter/collector/internal/source/input"
)

// fingerprint hashes a message whatever the order of its repeated fields. The kubelet shuffles them on every call,
// so equal bytes are no test of an unchanged node.
func fingerprint(wire *input.Wire, seed maphash.Seed, schema protoreflect.MessageDescriptor, message []byte) uint64 {
	var sum uint64
	fields := schema.Fields()
	for field := range wire.Fields(message) {
		known := fields.ByNumber(field.Number)
		if known == nil {
			continue
		}
		var value uint64
		switch known.Kind() {
		case protoreflect.MessageKind:
			value = fingerprint(wire, seed, known.Message(), field.Bytes)
		case protoreflect.StringKind:
			value = maphash.Bytes(seed, field.Bytes)
		default:
			for number := range wire.Varints(field) {
				value += maphash.Comparable(seed, number)
			}
		}
		sum += maphash.Comparable(seed, [2]uint64{uint64(field.Number), value})
	}
	return sum
}
