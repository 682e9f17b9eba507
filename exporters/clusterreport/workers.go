package clusterreport

import (
	"context"
	"crypto/sha256"
	"runtime"
	"sync"

	"golang.org/x/sync/semaphore"

	"github.com/podresources/podresources-exporter/collector/kubelet/admission"
)

const (
	// maxBytesAtWork bounds the snapshots that are judged at once. A larger one is judged alone.
	maxBytesAtWork = 32 << 20
	// maxMemoEntries take about 16 MiB.
	maxMemoEntries = 1 << 15
)

// workers judge nodes side by side, one on each CPU.
type workers struct{ bytes *semaphore.Weighted }

func newWorkers() *workers { return &workers{semaphore.NewWeighted(maxBytesAtWork)} }

// run waits for a CPU and for room, and starts work that holds some bytes.
func (w *workers) run(bytes int, work func()) {
	shareOfOneCPU := maxBytesAtWork / runtime.GOMAXPROCS(0)
	weight := int64(min(max(bytes, shareOfOneCPU), maxBytesAtWork))
	_ = w.bytes.Acquire(context.Background(), weight) // only its context could make it fail
	go func() {
		defer w.bytes.Release(weight)
		work()
	}()
}

// wait returns when all work has ended. None may be run after it.
func (w *workers) wait() { _ = w.bytes.Acquire(context.Background(), maxBytesAtWork) }

// newMemo returns one for any number of goroutines, of which all but the first to ask for a key wait for that one.
func newMemo() admission.Memo {
	var mu sync.Mutex
	finders := map[[sha256.Size]byte]func() admission.Outcome{}
	return func(key [sha256.Size]byte, find func() admission.Outcome) admission.Outcome {
		mu.Lock()
		if len(finders) == maxMemoEntries {
			clear(finders)
		}
		if finders[key] == nil {
			finders[key] = sync.OnceValue(find)
		}
		findOnce := finders[key]
		mu.Unlock()
		return findOnce()
	}
}
