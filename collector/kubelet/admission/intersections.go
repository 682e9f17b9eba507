package admission

// intersections returns each set that one of the left masks has in common with one of the right, but for the empty one.
// The right masks must together have at most maxHintedNodes nodes.
//
// Trying each pair would take 16 million steps on 12 NUMA nodes. Instead it counts the pairs that have at least a set in
// common, which is a product, and then takes away those that have more.
func intersections(left, right []mask) []mask {
	var all mask
	for _, m := range right {
		all |= m
	}
	pairs := countSupersets(left, all)
	for set, count := range countSupersets(right, all) {
		pairs[set] *= count
	}
	addSupersets(pairs, -1)
	var found []mask
	// The subsets come in rising order, as do their indexes.
	index := 0
	for subset := range all.subsets() {
		index++
		if pairs[index] > 0 {
			found = append(found, subset)
		}
	}
	return found
}

// countSupersets returns how many masks contain each subset of some nodes, in rising order from the empty one.
func countSupersets(masks []mask, nodes mask) []int64 {
	counts := make([]int64, 1<<nodes.count())
	for _, m := range masks {
		counts[m.indexAmong(nodes)]++
	}
	addSupersets(counts, 1)
	return counts
}

// addSupersets adds to the count of each set those of the sets that contain it. A sign of -1 undoes that.
func addSupersets(counts []int64, sign int64) {
	for bit := 1; bit < len(counts); bit *= 2 {
		for set := bit; set < len(counts); set = (set + 1) | bit {
			counts[set-bit] += sign * counts[set]
		}
	}
}
