package polldata

import "github.com/podresources/podresources-exporter/collector/snapshot"

// Interference is one measurement of the containers with exclusive CPUs.
type Interference struct {
	Containers []snapshot.Interference
	// Disturbances is the same pointer for as long as it says the same, so that the stages need not run for each figure.
	Disturbances *Disturbances
}

// Disturbances is what the stages need of the measurements.
type Disturbances struct {
	// CanMeasure is false where the kernel's CPU times cannot be read.
	CanMeasure bool
	// Containers are those on whose CPUs other tasks have lately used more than snapshot.DisturbedAbove.
	Containers []ContainerName
}

// ContainerName identifies a container.
type ContainerName struct {
	Pod       snapshot.PodRef
	Container string
}
