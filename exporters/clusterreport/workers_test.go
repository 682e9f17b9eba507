package clusterreport

import (
	"runtime"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"

	"github.com/podresources/podresources-exporter/collector/kubelet/admission"
)

func TestNodesAreJudgedSideBySideWithinTheLimitOfMemory(t *testing.T) {
	cpus := runtime.GOMAXPROCS(0)
	for bytes, want := range map[int]int{1: cpus, maxBytesAtWork/2 + 1: 1, 2 * maxBytesAtWork: 1} {
		synctest.Test(t, func(t *testing.T) {
			w := newWorkers()
			var started, ended atomic.Int64
			release := make(chan struct{})
			go func() {
				for range cpus + 1 {
					w.run(bytes, func() {
						started.Add(1)
						<-release
						ended.Add(1)
					})
				}
				w.wait()
				if got := ended.Load(); got != int64(cpus+1) {
					t.Errorf("wait returned after %d of %d", got, cpus+1)
				}
			}()
			synctest.Wait()
			if got := started.Load(); got != int64(want) {
				t.Errorf("%d snapshots of %d bytes are judged at once, want %d", got, bytes, want)
			}
			close(release)
			synctest.Wait()
		})
	}
}

func TestTheMemoFindsEachKeyOnce(t *testing.T) {
	memo := newMemo()
	var finds atomic.Int64
	var asking sync.WaitGroup
	for i := range 30 {
		asking.Go(func() {
			memo([32]byte{byte(i % 3)}, func() admission.Outcome {
				finds.Add(1)
				return admission.Outcome{}
			})
		})
	}
	asking.Wait()
	if got := finds.Load(); got != 3 {
		t.Errorf("three keys were worked out %d times", got)
	}
}
