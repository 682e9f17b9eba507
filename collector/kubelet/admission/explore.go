package admission

// maxAttempts bounds the work of one question under one configuration.
const maxAttempts = 4096

// chooser plays through every sequence of the choices that a kubelet makes by chance, or by what no source tells.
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

// advance starts the next sequence, if there is one.
func (c *chooser) advance() bool {
	c.next = 0
	for len(c.made) > 0 {
		last := &c.made[len(c.made)-1]
		last.taken++
		if last.taken < last.of {
			return true
		}
		c.made = c.made[:len(c.made)-1]
	}
	return false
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

func sum(amounts []int64) (total int64) {
	for _, amount := range amounts {
		total += amount
	}
	return total
}
