package source

import (
	"context"
	"log/slog"
	"testing"
	"time"

	"k8s.io/utils/clock"

	"github.com/podresources/podresources-exporter/collector/internal/polldata"
	"github.com/podresources/podresources-exporter/collector/snapshot"
)

func TestAReadThatEndsInALaterPollIsNotThatPollsResult(t *testing.T) {
	var reading polldata.Reading[int]
	isStuck, release := make(chan struct{}), make(chan struct{})
	reads := 0
	source := newPolled(&health{logger: slog.New(slog.DiscardHandler)}, &reading, clock.RealClock{}, func(context.Context, request) (*int, *snapshot.Failure) {
		reads++
		if reads == 1 {
			close(isStuck)
			<-release
		}
		return new(reads), nil
	})
	timedOut, cancel := context.WithDeadline(t.Context(), time.Time{})
	defer cancel()

	source.begin(t.Context(), request{})
	<-isStuck
	source.finish(timedOut)
	source.begin(timedOut, request{})
	source.finish(timedOut)
	if reading.Value != nil || source.Errors[snapshot.ReasonTimeout] != 2 {
		t.Fatalf("while the read is stuck, got %+v and the errors %v", reading, source.Errors)
	}

	source.begin(t.Context(), request{})
	close(release)
	source.finish(t.Context())
	if !reading.Fresh || *reading.Value == 1 {
		t.Errorf("got %+v, want a fresh value that is not that of the first read", reading)
	}
}
