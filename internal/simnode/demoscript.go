package simnode

import (
	"cmp"
	"errors"
	"slices"
	"strconv"
	"time"
)

// DemoRound is how long the demo's script takes before it repeats.
const DemoRound = time.Minute

// round is the script. While a fine-tuning job runs, the node is too full for the larger resizes.
func (d *Demo) round() []cue {
	job := func(round int) string { return "ml/finetune-" + digest("job" + strconv.Itoa(round))[:5] }
	report := func(round int) string { return "shop/sales-report-" + digest("report" + strconv.Itoa(round))[:5] }
	// upThenDown gives even rounds twice the usual size, and odd ones the usual size back.
	upThenDown := func(round int, millicores, bytes int64) Size {
		factor := int64(2 - round%2)
		return burstable(factor*millicores, factor*bytes)
	}
	const s = time.Second
	script := []cue{
		{1 * s, func(round int) error { return d.AskResize(demoCheckout, "api", upThenDown(round, 250, 256*MiB)) }},
		{2 * s, func(int) error { return d.answerResize(demoCheckout) }},
		{3 * s, func(int) error { return d.SetDeviceHealth(demoNIC(3).Resource, demoNIC(3).ID, false) }}, // an idle one is lost for good
		{4 * s, func(int) error { return d.ApplyResize(demoCheckout) }},
		{6 * s, func(round int) error {
			return d.schedule(demoPod(job(round), pinned("tune", CPURange(20, 23), 16*GiB, 1, demoGPU(4))))
		}},
		{8 * s, func(int) error { return d.askResize(demoCatalog, "api", burstable(5000, 512*MiB)) }},
		{10 * s, func(round int) error {
			return d.schedule(demoPod(report(round), Container{Name: "query", Size: burstable(250, GiB)}))
		}},
		{12 * s, func(int) error { return d.askResize(demoCart, "api", burstable(4000, 128*MiB)) }},
		{14 * s, func(round int) error { return d.askResize(report(round), "query", burstable(6000, GiB)) }},
		{16 * s, func(int) error { return d.askResize(demoInventory, "db", burstable(250, 512*MiB)) }},
		{17 * s, func(int) error { return d.actuateResize(demoInventory) }},
		{20 * s, func(round int) error { return d.askResize(demoRecommender, WholePod, upThenDown(round, 500, GiB)) }},
		{22 * s, func(int) error { return d.ApplyResize(demoRecommender) }},
		{24 * s, func(int) error { return d.askResize(demoCart, "api", burstable(250, 128*MiB)) }},
		{28 * s, func(round int) error { return d.RemovePod(report(round)) }},
		{32 * s, func(int) error { return d.ApplyResize(demoInventory) }},
		{36 * s, func(round int) error { return d.FinishPod(job(round)) }},
		{37 * s, func(int) error { return d.answerResize(demoCatalog) }},
		{39 * s, func(int) error { return d.ApplyResize(demoCatalog) }},
		{44 * s, func(round int) error { return d.RemovePod(job(round)) }},
		{48 * s, func(int) error { return d.Resize(demoInventory, "db", burstable(250, GiB)) }},
		{52 * s, func(int) error { return d.Resize(demoCatalog, "api", burstable(500, 512*MiB)) }},
		{56 * s, func(round int) error {
			// The rejected pod's controller tries again now and then, so there is always a recent rejection.
			if round%5 != 4 {
				return nil
			}
			return d.rejectTrainer()
		}},
	}
	return slices.SortedStableFunc(slices.Values(append(script, d.harm()...)), func(a, b cue) int { return cmp.Compare(a.at, b.at) })
}

// harm lowers three limits too far. It does so again on new pods now and then, since the exporter watches only for an hour.
func (d *Demo) harm() []cue {
	const s, everyRounds = time.Second, 30
	sometimes := func(step func() error) func(int) error {
		return func(round int) error {
			if round%everyRounds != 0 {
				return nil
			}
			return step()
		}
	}
	return []cue{
		{4 * s, sometimes(func() error {
			return errors.Join(
				d.askResize(demoSessions, "store", burstable(100, 256*MiB)),
				d.askResize(demoFeed, "render", burstable(100, 256*MiB)),
				d.askResize(demoOrders, "api", burstable(100, 256*MiB)),
			)
		})},
		{7 * s, sometimes(func() error {
			return errors.Join(d.actuateResize(demoSessions), d.actuateResize(demoFeed), d.actuateResize(demoOrders))
		})},
		{11 * s, sometimes(func() error { return d.OOMKill(demoSessions, "store") })},
		{50 * s, func(round int) error { return sometimes(func() error { return d.PutPod(harmedPods()...) })(round + 1) }},
	}
}
