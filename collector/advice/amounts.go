package advice

import (
	"math"

	"github.com/podresources/podresources-exporter/collector/snapshot"
)

const cpu, memory = snapshot.ResizableCPU, snapshot.ResizableMemory

// amounts has millicores and bytes.
type amounts [2]int64

// unbounded stands for room that nothing is known to limit. It is small enough to add to.
const unbounded = math.MaxInt64 / 4

func amountsOf(quantities snapshot.Quantities) amounts {
	return amounts{quantities.Of(snapshot.ResourceCPU), quantities.Of(snapshot.ResourceMemory)}
}

func (a amounts) plus(b amounts) amounts  { return amounts{a[cpu] + b[cpu], a[memory] + b[memory]} }
func (a amounts) minus(b amounts) amounts { return amounts{a[cpu] - b[cpu], a[memory] - b[memory]} }
