package cgroup

import (
	"bytes"
	"errors"
	"strconv"

	"github.com/podresources/podresources-exporter/collector/internal/polldata"
	"github.com/podresources/podresources-exporter/collector/snapshot"
)

const (
	defaultPeriodMicros = 100_000
	minQuotaMicros      = 1000
	maxQuotaMicros      = 1 << 44
	// cgroup v1 spells "no limit" as the largest number of whole pages.
	unlimitedBytes = 1 << 62
)

var errNotALimit = errors.New("does not hold a limit")

// parseCPUMax reads cgroup v2's "QUOTA PERIOD".
func parseCPUMax(text []byte) (snapshot.Amount, error) {
	quota, period, _ := bytes.Cut(text, []byte(" "))
	return parseCPULimit(quota, period)
}

func parseCPULimit(quotaText, periodText []byte) (snapshot.Amount, error) {
	if string(quotaText) == "max" || string(quotaText) == "-1" {
		return snapshot.Unset, nil
	}
	quota, quotaErr := strconv.ParseInt(string(quotaText), 10, 64)
	period, periodErr := strconv.ParseInt(string(periodText), 10, 32)
	if quotaErr != nil || periodErr != nil || quota <= 0 || quota > maxQuotaMicros || period <= 0 {
		return snapshot.Unknown, errNotALimit
	}
	// The kubelet raises a small quota to the minimum. Only for the default period is that known to be 10m.
	if quota <= minQuotaMicros && period != defaultPeriodMicros {
		return snapshot.Unknown, nil
	}
	return snapshot.Amount((quota*1000 + period - 1) / period), nil
}

func parseMemoryLimit(text []byte) (snapshot.Amount, error) {
	if string(text) == "max" {
		return snapshot.Unset, nil
	}
	limit, err := strconv.ParseUint(string(text), 10, 64)
	switch {
	case err != nil:
		return snapshot.Unknown, errNotALimit
	case limit >= unlimitedBytes:
		return snapshot.Unset, nil
	default:
		return snapshot.Amount(max(limit, 1)), nil // a limit of 0 is a limit, and must not read as Unknown
	}
}

// tighter returns the lower of two limits.
func tighter(a, b snapshot.Amount) snapshot.Amount {
	if b.IsBelow(a) {
		return b
	}
	return a.Or(b)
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
