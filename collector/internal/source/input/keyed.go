package input

import (
	"bytes"
	"strconv"
)

// KeyedNumber reads one line of a cgroup file such as cpu.stat, whose lines are each a key and a number.
func KeyedNumber(text []byte, key string) (number int64, found bool) {
	for line := range bytes.Lines(text) {
		if name, digits, _ := bytes.Cut(line, []byte(" ")); string(name) == key {
			parsed, err := strconv.ParseUint(string(bytes.TrimSpace(digits)), 10, 62)
			if err != nil {
				return 0, false
			}
			return int64(parsed), true
		}
	}
	return 0, false
}
