package isolation

import (
	"bufio"
	"bytes"
	"io"
	"strconv"

	"github.com/podresources/podresources-exporter/collector/snapshot"
)

// ticksPerSecond is the kernel's USER_HZ on every architecture that Go builds for.
const ticksPerSecond = 100

// The columns of a CPU's line in /proc/stat. A guest's time is part of user's already, and steal is nobody's here.
const (
	userColumn, niceColumn, systemColumn = 0, 1, 2
	irqColumn, softIRQColumn             = 5, 6
)

// cpuTime is what one CPU has spent its time on, in seconds.
type cpuTime struct{ tasks, interrupts float64 }

// kernelTimes is one reading of /proc/stat.
type kernelTimes struct {
	// byCPU lacks a CPU that is offline, or whose line cannot be read.
	byCPU map[int]cpuTime
	// seesHardInterrupts is false for a kernel without IRQ_TIME_ACCOUNTING.
	seesHardInterrupts bool
	// tickless has the CPUs of nohz_full.
	tickless snapshot.IDSet
}

// parseStat reads the CPUs' lines, which come first. The package procfs reads them with Sscanf, which on 128 CPUs
// takes a tenth of a poll.
func parseStat(stat io.Reader) kernelTimes {
	read := kernelTimes{byCPU: map[int]cpuTime{}}
	for lines := bufio.NewScanner(stat); lines.Scan(); {
		line, isCPU := bytes.CutPrefix(lines.Bytes(), []byte("cpu"))
		if !isCPU {
			break
		}
		number, columns, _ := bytes.Cut(line, []byte(" "))
		ticks, isWhole := parseTicks(columns)
		if id, err := strconv.ParseUint(string(number), 10, 13); isWhole && err == nil {
			read.byCPU[int(id)] = cpuTime{
				tasks:      float64(ticks[userColumn]+ticks[niceColumn]+ticks[systemColumn]) / ticksPerSecond,
				interrupts: float64(ticks[irqColumn]+ticks[softIRQColumn]) / ticksPerSecond,
			}
		}
		read.seesHardInterrupts = read.seesHardInterrupts || ticks[irqColumn] > 0
	}
	return read
}

func parseTicks(columns []byte) (ticks [softIRQColumn + 1]uint64, isWhole bool) {
	for i := range ticks {
		var digits []byte
		var err error
		digits, columns, _ = bytes.Cut(bytes.TrimLeft(columns, " "), []byte(" "))
		if ticks[i], err = strconv.ParseUint(string(digits), 10, 60); err != nil {
			return [len(ticks)]uint64{}, false
		}
	}
	return ticks, true
}
