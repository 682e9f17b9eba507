package simnode

import (
	"cmp"
	"slices"
	"strconv"
	"time"
)

// DemoRound is how long the demo's script takes before it repeats.
const DemoRound = time.Minute

// script returns the steps of one round. While a fine-tuning job runs, the node is too full for the larger resizes.
func (d *Demo) script(round int) []cue {
	job := "ml/finetune-" + digest("job" + strconv.Itoa(round))[:5]
	report := "shop/sales-report-" + digest("report" + strconv.Itoa(round))[:5]
	// Even rounds give some pods twice the usual size, and odd ones the usual size back.
	factor := int64(2 - round%2)
	const s = time.Second
	script := []cue{
		{1 * s, func() error { return d.AskResize(demoCheckout, "api", burstable(factor*250, factor*256*MiB)) }},
		{2 * s, func() error { return d.answerResize(demoCheckout) }},
		{3 * s, func() error { return d.SetDeviceHealth(demoNIC(3).Resource, demoNIC(3).ID, false) }}, // an idle one is lost for good
		{4 * s, func() error { return d.ApplyResize(demoCheckout) }},
		{6 * s, func() error {
			return d.schedule(demoPod(job, pinned("tune", CPURange(20, 23), 16*GiB, 1, demoGPU(4))))
		}},
		{8 * s, func() error { return d.askResize(demoCatalog, "api", burstable(5000, 512*MiB)) }},
		{10 * s, func() error {
			return d.schedule(demoPod(report, Container{Name: "query", Size: burstable(250, GiB)}))
		}},
		{12 * s, func() error { return d.askResize(demoCart, "api", burstable(4000, 128*MiB)) }},
		{14 * s, func() error { return d.askResize(report, "query", burstable(6000, GiB)) }},
		{16 * s, func() error { return d.askResize(demoInventory, "db", burstable(250, 512*MiB)) }},
		{17 * s, func() error { return d.actuateResize(demoInventory) }},
		{20 * s, func() error { return d.askResize(demoRecommender, WholePod, burstable(factor*500, factor*GiB)) }},
		{22 * s, func() error { return d.ApplyResize(demoRecommender) }},
		{24 * s, func() error { return d.askResize(demoCart, "api", burstable(250, 128*MiB)) }},
		{28 * s, func() error { return d.RemovePod(report) }},
		{32 * s, func() error { return d.ApplyResize(demoInventory) }},
		{36 * s, func() error { return d.FinishPod(job) }},
		{37 * s, func() error { return d.answerResize(demoCatalog) }},
		{39 * s, func() error { return d.ApplyResize(demoCatalog) }},
		{44 * s, func() error { return d.RemovePod(job) }},
		{48 * s, func() error { return d.Resize(demoInventory, "db", burstable(250, GiB)) }},
		{52 * s, func() error { return d.Resize(demoCatalog, "api", burstable(500, 512*MiB)) }},
	}
	// The rejected pod's controller tries again now and then, so there is always a recent rejection.
	if round%5 == 4 {
		script = append(script, cue{56 * s, d.rejectTrainer})
	}
	// Three limits are lowered too far. That is done again on new pods now and then, since the exporter watches only for an hour.
	const harmEvery = 30
	switch round % harmEvery {
	case 0:
		script = append(script,
			cue{4 * s, func() error { return d.askResize(demoSessions, "store", burstable(100, 256*MiB)) }},
			cue{4 * s, func() error { return d.askResize(demoFeed, "render", burstable(100, 256*MiB)) }},
			cue{4 * s, func() error { return d.askResize(demoOrders, "api", burstable(100, 256*MiB)) }},
			cue{7 * s, func() error { return d.actuateResize(demoSessions) }},
			cue{7 * s, func() error { return d.actuateResize(demoFeed) }},
			cue{7 * s, func() error { return d.actuateResize(demoOrders) }},
			cue{11 * s, func() error { return d.OOMKill(demoSessions, "store") }},
		)
	case harmEvery - 1:
		script = append(script, cue{50 * s, func() error { return d.PutPod(harmedPods()...) }})
	}
	slices.SortStableFunc(script, func(a, b cue) int { return cmp.Compare(a.at, b.at) })
	return script
}
