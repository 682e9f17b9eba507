package cgroup

import (
	"bytes"
	"strconv"

	"github.com/podresources/podresources-exporter/collector/internal/polldata"
)

// pressure is unknown on cgroup v1, and where the kernel has the accounting off. The file is then absent or fails to
// read, which is no failure of the source.
func (r *fileReader) pressure(dir, name string) polldata.Pressure {
	text, err := r.Read(dir, name)
	if err != nil {
		return polldata.Pressure{}
	}
	return parsePressure(text)
}

// parsePressure reads the first line of a pressure file: "some avg10=1.50 avg60=0.75 avg300=0.20 total=12345".
func parsePressure(text []byte) polldata.Pressure {
	line, _, _ := bytes.Cut(text, []byte("\n"))
	fields := bytes.Fields(line)
	if len(fields) < 4 || string(fields[0]) != "some" {
		return polldata.Pressure{}
	}
	var fractions [3]float64
	for i, key := range [...]string{"avg10=", "avg60=", "avg300="} {
		digits, hasKey := bytes.CutPrefix(fields[i+1], []byte(key))
		percent, err := strconv.ParseFloat(string(digits), 64)
		isPercent := percent >= 0 && percent <= 100
		if !hasKey || err != nil || !isPercent {
			return polldata.Pressure{}
		}
		fractions[i] = percent / 100
	}
	return polldata.Pressure{Last10s: fractions[0], Last60s: fractions[1], Last300s: fractions[2], IsKnown: true}
}
