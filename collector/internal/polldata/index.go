package polldata

import "github.com/podresources/podresources-exporter/collector/snapshot"

// IndexByName returns a function that finds the first of some items with a name, or -1. It keeps the cost of a pod
// linear in its containers, and spares the usual few a map.
func IndexByName[T any](items []T, nameOf func(*T) string) func(name string) int {
	const few = 8
	var byName map[string]int
	if len(items) > few {
		byName = make(map[string]int, len(items))
		for i := len(items) - 1; i >= 0; i-- {
			byName[nameOf(&items[i])] = i + 1
		}
	}
	return func(name string) int {
		for i := 0; byName == nil && i < len(items); i++ {
			if nameOf(&items[i]) == name {
				return i
			}
		}
		return byName[name] - 1
	}
}

// IndexContainers is IndexByName for a pod's containers.
func IndexContainers(containers []snapshot.Container) func(name string) int {
	return IndexByName(containers, func(container *snapshot.Container) string { return container.Name })
}

// IndexHolders is IndexByName for what the kubelet lists of a pod.
func IndexHolders(holders []Holder) func(name string) int {
	return IndexByName(holders, func(holder *Holder) string { return holder.Name })
}
