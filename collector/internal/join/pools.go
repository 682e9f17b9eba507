package join

import (
	"cmp"
	"maps"
	"slices"

	"github.com/podresources/podresources-exporter/collector/internal/polldata"
	"github.com/podresources/podresources-exporter/collector/snapshot"
)

type poolName struct{ driver, name string }

// publishedPools returns, in order, each pool that has a slice or a held device.
func publishedPools(all *polldata.Slices, taken map[polldata.DRAName]bool, knowsTaken bool) (pools []snapshot.DRAPool) {
	slicesOf, heldIn := map[poolName][]*polldata.Slice{}, map[poolName]int{}
	for name := range taken {
		slicesOf[poolName{name.Driver, name.Pool}] = nil
		heldIn[poolName{name.Driver, name.Pool}]++
	}
	for _, slice := range all.ByName {
		name := poolName{slice.Driver, slice.Pool}
		slicesOf[name] = append(slicesOf[name], slice)
	}
	for name, ofPool := range slicesOf {
		pool := poolOf(name, ofPool)
		if knowsTaken {
			pool.Held = new(heldIn[name])
		}
		pools = append(pools, pool)
	}
	slices.SortFunc(pools, func(a, b snapshot.DRAPool) int {
		return cmp.Or(cmp.Compare(a.Driver, b.Driver), cmp.Compare(a.Name, b.Name))
	})
	return pools
}

func poolOf(name poolName, all []*polldata.Slice) snapshot.DRAPool {
	pool := snapshot.DRAPool{Driver: name.driver, Name: name.name, Devices: []snapshot.PublishedDevice{}}
	if len(all) == 0 {
		return pool
	}
	slices.SortFunc(all, func(a, b *polldata.Slice) int {
		return cmp.Or(cmp.Compare(b.Generation, a.Generation), cmp.Compare(a.Name, b.Name))
	})
	newest := all
	if end := slices.IndexFunc(all, func(slice *polldata.Slice) bool { return slice.Generation < all[0].Generation }); end > 0 {
		newest = all[:end]
	}
	// An update changes one slice at a time, so a device's counters may still be in an older one.
	counters := polldata.CounterSets{}
	for _, slice := range slices.Backward(all) {
		maps.Copy(counters, slice.Counters)
	}
	pool.Devices = devicesOf(newest, counters)
	pool.Published = len(pool.Devices)
	if lacking := newest[0].SlicesInPool - int64(len(newest)); lacking > 0 {
		pool.Outdated = slices.DeleteFunc(devicesOf(all[len(newest):], counters), func(older snapshot.PublishedDevice) bool {
			_, isUpdated := slices.BinarySearchFunc(pool.Devices, older, compareNames)
			return isUpdated
		})
		if newest[0].PoolMaySpanNodes {
			pool.UnseenSlices = lacking
		}
	}
	pool.Unusable = faultOf(newest, pool.UnseenSlices)
	if pool.Unusable != nil {
		pool.Free = new(0)
	}
	for i := range pool.Devices {
		pool.Tainted += int(oneIf(pool.Devices[i].Taints != nil))
	}
	for _, slice := range newest {
		if slices.ContainsFunc(slice.Devices, func(device polldata.SliceDevice) bool { return device.Consumes != nil }) {
			pool.SharesCounters = true
		}
	}
	return pool
}

func compareNames(a, b snapshot.PublishedDevice) int { return cmp.Compare(a.Name, b.Name) }

// devicesOf returns the devices of some slices by name, each as the first of those slices has it.
func devicesOf(some []*polldata.Slice, counters polldata.CounterSets) []snapshot.PublishedDevice {
	devices := []snapshot.PublishedDevice{}
	for _, slice := range some {
		for _, device := range slice.Devices {
			published := device.PublishedDevice
			for set, amounts := range device.Consumes {
				published.Partition = published.Partition || !maps.Equal(amounts, counters[set])
			}
			devices = append(devices, published)
		}
	}
	slices.SortStableFunc(devices, compareNames)
	return slices.CompactFunc(devices, func(a, b snapshot.PublishedDevice) bool { return a.Name == b.Name })
}

// faultOf says why the scheduler skips a pool's newest generation, or returns nil. It follows GatherPools, in
// structured/internal/incubating/pools_incubating.go of k8s.io/dynamic-resource-allocation. The unseen slices may
// all exist, and may declare any counter.
func faultOf(generation []*polldata.Slice, unseen int64) *snapshot.PoolFault {
	first := generation[0]
	fault := func(reason snapshot.PoolFaultReason, name string) *snapshot.PoolFault {
		return &snapshot.PoolFault{Reason: reason, Name: name, Generation: first.Generation, Slices: int64(len(generation)), DeclaredSlices: first.SlicesInPool}
	}
	if int64(len(generation))+unseen != first.SlicesInPool {
		return fault(snapshot.PoolSliceCount, "")
	}
	counters := polldata.CounterSets{}
	for _, slice := range generation {
		for _, set := range slices.Sorted(maps.Keys(slice.Counters)) {
			if counters[set] != nil {
				return fault(snapshot.PoolDuplicateCounterSet, set)
			}
			counters[set] = slice.Counters[set]
		}
	}
	seen := map[string]bool{}
	for _, slice := range generation {
		for _, device := range slice.Devices {
			if seen[device.Name] {
				return fault(snapshot.PoolDuplicateDevice, device.Name)
			}
			seen[device.Name] = true
			if unseen == 0 && !declares(counters, device.Consumes) {
				return fault(snapshot.PoolUnknownCounter, device.Name)
			}
		}
	}
	return nil
}

func declares(declared, consumed polldata.CounterSets) bool {
	for set, amounts := range consumed {
		for counter := range amounts {
			if _, found := declared[set][counter]; !found {
				return false
			}
		}
	}
	return true
}
