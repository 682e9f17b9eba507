package admission

// chooser plays through every sequence of the choices that a kubelet makes by chance, or by what no source tells.
// A new one is at the first sequence.
type chooser struct {
	made []choice
	next int
}

type choice struct{ taken, of int64 }

// choose returns a number below count.
func (c *chooser) choose(count int64) int64 {
	if count <= 1 {
		return 0
	}
	if c.next == len(c.made) {
		c.made = append(c.made, choice{of: count})
	}
	c.next++
	return c.made[c.next-1].taken
}

// hasChosen reports whether the sequence so far has a choice.
func (c *chooser) hasChosen() bool { return c.next > 0 }

// nextSequence returns the chooser at the start of the next sequence, or nil after the last.
func (c *chooser) nextSequence() *chooser {
	c.next = 0
	for len(c.made) > 0 {
		last := &c.made[len(c.made)-1]
		last.taken++
		if last.taken < last.of {
			return c
		}
		c.made = c.made[:len(c.made)-1]
	}
	return nil
}

// split divides an amount into parts that stay within their limits, which must add up to at least that.
func (c *chooser) split(amount int64, limits []int64) []int64 {
	parts := make([]int64, len(limits))
	later := sum(limits)
	for i, limit := range limits {
		later -= limit
		most := min(limit, amount)
		parts[i] = most - c.choose(most-max(amount-later, 0)+1)
		amount -= parts[i]
	}
	return parts
}

// pickDevices stands for a choice that the plugin makes, or else the order of a Go map. With tryEach every one is tried.
func (c *chooser) pickDevices(count int64, pool []int64, tryEach bool) []int64 {
	if tryEach {
		return c.split(count, pool)
	}
	return new(chooser).split(count, pool)
}

func sum(amounts []int64) (total int64) {
	for _, amount := range amounts {
		total += amount
	}
	return total
}
