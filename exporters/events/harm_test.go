package events

import (
	"testing"

	"github.com/podresources/podresources-exporter/collector/snapshot"
)

func TestEachHarmOfAResizeHasItsEvents(t *testing.T) {
	for kind, reason := range map[snapshot.FindingKind]string{
		snapshot.KindOOMAfterResize:        "OOMAfterResize",
		snapshot.KindThrottledAfterResize:  "ThrottledAfterResize",
		snapshot.KindStarvedAfterResize:    "StarvedAfterResize",
		snapshot.KindRestartingAfterResize: "RestartingAfterResize",
		snapshot.KindEvictedAfterResize:    "EvictedAfterResize",
		snapshot.KindReplacementTooSmall:   "ReplacementTooSmall",
	} {
		t.Run(string(kind), func(t *testing.T) {
			s := newScene(t)
			harm := webDrift()
			harm.Kind = kind
			s.show(harm)
			s.expectReasons("confirmed", "web", reason+"Finding")
			s.show()
			s.expectReasons("cleared", "web", reason+"Finding "+reason+"Cleared")
		})
	}
}

func TestAnEvictionHasItsEventThoughThePodHasGone(t *testing.T) {
	s := newScene(t)
	evicted := drift(pod("shop", "gone"), "app")
	evicted.Kind = snapshot.KindEvictedAfterResize
	s.show(evicted)
	s.expectReasons("evicted", "gone", "EvictedAfterResizeFinding")
}
