package resize

import (
	"strconv"

	"github.com/podresources/podresources-exporter/collector/snapshot"
	"github.com/podresources/podresources-exporter/collector/words"
)

// Figures that are compared have one unit. What there is is rounded down, and what is needed up, so that a lack shows.

const mebibyte = 1 << 20

// figure is in CPUs, or in whole Mi.
func figure(field snapshot.Field, amount int64) string {
	if field.Resource() == snapshot.ResourceCPU {
		return strconv.FormatFloat(float64(amount)/1000, 'f', -1, 64)
	}
	return strconv.FormatInt(amount/mebibyte, 10) + "Mi"
}

func figureUp(field snapshot.Field, amount int64) string {
	if field.Resource() == snapshot.ResourceMemory {
		amount += mebibyte - 1
	}
	return figure(field, amount)
}

func roundedDown(field snapshot.Field, amount int64) string {
	return withUnit(field, figure(field, amount))
}

func roundedUp(field snapshot.Field, amount int64) string {
	return withUnit(field, figureUp(field, amount))
}

func withUnit(field snapshot.Field, figure string) string {
	switch {
	case field.Resource() == snapshot.ResourceMemory:
		return figure + " of memory"
	case figure == "1":
		return "1 CPU"
	default:
		return figure + " CPUs"
	}
}

// nameOf words a container, or for "" the whole pod.
func nameOf(container string) string {
	if container == "" {
		return "the pod"
	}
	return "the container " + words.Name(container)
}
