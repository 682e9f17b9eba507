package web

import (
	"net"
	"net/http"
	"slices"
	"sync"
)

// maxConnections bounds the memory of connections, each of which costs about 20 KiB.
const maxConnections = 256

// connectionLimit closes the connection that has waited longest for a request when there is one too many. Refusing
// the new one instead would let idle clients starve the probes.
type connectionLimit struct {
	mu   sync.Mutex
	open []trackedConnection // least recently used first
}

type trackedConnection struct {
	net.Conn
	isActive bool
}

// track is for http.Server.ConnState.
func (l *connectionLimit) track(conn net.Conn, state http.ConnState) {
	l.mu.Lock()
	defer l.mu.Unlock()
	i := slices.IndexFunc(l.open, func(tracked trackedConnection) bool { return tracked.Conn == conn })
	if i >= 0 {
		l.open = slices.Delete(l.open, i, i+1)
	}
	if state == http.StateClosed || state == http.StateHijacked || (i < 0 && state != http.StateNew) {
		return
	}
	if len(l.open) == maxConnections {
		oldest := max(slices.IndexFunc(l.open, func(tracked trackedConnection) bool { return !tracked.isActive }), 0)
		go l.open[oldest].Close() // closing TLS writes to the client, which may not be reading
		l.open = slices.Delete(l.open, oldest, oldest+1)
	}
	l.open = append(l.open, trackedConnection{conn, state == http.StateActive})
}
