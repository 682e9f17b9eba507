package polldata

import "github.com/podresources/podresources-exporter/collector/snapshot"

// Index finds items by name. It keeps the cost of a pod linear in its containers, and spares the usual few a map.
type Index[T any] struct {
	items  []T
	nameOf func(*T) string
	byName map[string]int
}

// IndexByName returns an Index of some items.
func IndexByName[T any](items []T, nameOf func(*T) string) Index[T] {
	const few = 8
	index := Index[T]{items: items, nameOf: nameOf}
	if len(items) > few {
		index.byName = make(map[string]int, len(items))
		for i := len(items) - 1; i >= 0; i-- {
			index.byName[nameOf(&items[i])] = i + 1
		}
	}
	return index
}

// Of returns where the first item with a name is, or -1.
func (x Index[T]) Of(name string) int {
	if x.byName != nil {
		return x.byName[name] - 1
	}
	for i := range x.items {
		if x.nameOf(&x.items[i]) == name {
			return i
		}
	}
	return -1
}

// IndexContainers is IndexByName for a pod's containers.
func IndexContainers(containers []snapshot.Container) Index[snapshot.Container] {
	return IndexByName(containers, func(container *snapshot.Container) string { return container.Name })
}

// IndexHolders is IndexByName for what the kubelet lists of a pod.
func IndexHolders(holders []Holder) Index[Holder] {
	return IndexByName(holders, func(holder *Holder) string { return holder.Name })
}
