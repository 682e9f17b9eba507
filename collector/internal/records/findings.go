package records

// Findings is the confirmed findings.
type Findings struct{}
