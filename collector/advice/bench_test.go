package advice_test

import (
	"fmt"
	"math/rand/v2"
	"syscall"
	"testing"

	corev1 "k8s.io/api/core/v1"

	"github.com/podresources/podresources-exporter/collector/advice"
	"github.com/podresources/podresources-exporter/collector/snapshot"
	"github.com/podresources/podresources-exporter/collector/words"
)

// measure is the advice and the findings' words of one poll. It also reports CPU time, which other load disturbs less.
func measure(b *testing.B, state *snapshot.State) {
	b.Helper()
	milliseconds := func() float64 {
		var usage syscall.Rusage
		if err := syscall.Getrusage(syscall.RUSAGE_SELF, &usage); err != nil {
			b.Fatal(err)
		}
		return float64(usage.Utime.Nano()+usage.Stime.Nano()) / 1e6
	}
	start := milliseconds()
	for b.Loop() {
		advice.Add(state)
		for i := range state.Pods {
			words.ExplainResize(state.Pods[i].Resize)
		}
	}
	b.ReportMetric((milliseconds()-start)/float64(b.N), "cpu-ms/op")
}

func BenchmarkDeferredPods(b *testing.B) {
	for _, count := range []int{110, 1100} {
		for _, mostRise := range []int64{10, 200} {
			b.Run(fmt.Sprintf("%d that ask up to %d more CPUs", count, mostRise/10), func(b *testing.B) {
				capacity, pods := dice{rand.New(rand.NewPCG(18, 5))}.crowd(count, 1, mostRise)
				measure(b, stateOf(amount(capacity, cpu), amount(capacity, memory), pods...))
			})
		}
	}
}

func BenchmarkAPodOf46000Containers(b *testing.B) {
	var from, to corev1.PodSpec
	for i := range 46000 {
		from.Containers = append(from.Containers, corev1.Container{Name: fmt.Sprint("c", i), Resources: corev1.ResourceRequirements{Requests: cpus(1)}})
		to.Containers = append(to.Containers, corev1.Container{Name: fmt.Sprint("c", i), Resources: corev1.ResourceRequirements{Requests: cpus(1 + int64(i%100))}})
	}
	measure(b, stateOf(2_000_000, mi, deferred(podOf("web", &to, &from, &from), 1, "")))
}
