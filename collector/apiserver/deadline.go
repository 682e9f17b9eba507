package apiserver

import (
	"context"
	"time"
)

// EndEarly ends a series of requests before the deadline of a poll, so that the answers so far can still be returned.
func EndEarly(ctx context.Context) (context.Context, context.CancelFunc) {
	deadline, found := ctx.Deadline()
	if !found {
		return context.WithCancel(ctx)
	}
	return context.WithTimeout(ctx, time.Until(deadline)*4/5)
}
