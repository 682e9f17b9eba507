package records

// Aftermath is the closed resizes, and what is watched after them.
type Aftermath struct{}
