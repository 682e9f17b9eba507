package main

import (
	"context"
	"runtime/debug"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"
)

func TestTheRuntimesMemoryLimitFollowsAResize(t *testing.T) {
	t.Setenv("GOMEMLIMIT", "")
	defer debug.SetMemoryLimit(debug.SetMemoryLimit(-1))
	synctest.Test(t, func(t *testing.T) {
		ctx, stop := context.WithCancel(t.Context())
		defer stop()
		var ofContainer atomic.Uint64
		ofContainer.Store(1000 << 20)
		if _, err := followMemoryLimit(ctx, func() (uint64, error) { return ofContainer.Load(), nil }); err != nil {
			t.Fatal(err)
		}
		for _, mebibytes := range []int64{500, 2000} {
			ofContainer.Store(uint64(mebibytes) << 20)
			time.Sleep(memoryLimitRefresh) // on the bubble's clock
			synctest.Wait()
			if got, want := debug.SetMemoryLimit(-1), mebibytes*7/10<<20; got < want-1 || got > want {
				t.Errorf("a container of %d MiB gives the limit %d, want %d", mebibytes, got, want)
			}
		}
	})
}
