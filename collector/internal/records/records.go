// Package records is what the stages remember through a restart of the exporter, as plain values.
//
// Its JSON is version 1 of the state file, which every later release must open whole. So a name is never changed or
// used again, and a new field must mean "unknown" where it is absent. The types of snapshot that it holds have the same
// promise.
//
// A stage never changes a record that it has handed over, since another goroutine encodes it. Lists are sorted, and no
// value moves while the node is at rest, since any difference causes a write.
package records

// Node is all that is remembered of a node, with a field for each stage that remembers.
type Node struct {
	Devices   Devices   `json:"devices,omitzero"`
	Resizes   Resizes   `json:"resizes,omitzero"`
	Aftermath Aftermath `json:"aftermath,omitzero"`
	Findings  Findings  `json:"findings,omitzero"`
}
