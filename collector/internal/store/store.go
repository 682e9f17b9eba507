// Package store owns the state file, in which one exporter leaves what it has learned for the next.
//
// It writes on a goroutine of its own, so that a slow, full or read-only disk never holds a poll up.
package store

import (
	"errors"
	"io/fs"
	"log/slog"
	"reflect"
	"sync"
	"time"

	"golang.org/x/time/rate"
	"k8s.io/utils/clock"

	"github.com/podresources/podresources-exporter/collector/internal/records"
	"github.com/podresources/podresources-exporter/collector/snapshot"
)

const (
	// writeDelay gathers the steps of a usual resize into one write, which still comes within ten seconds of the first.
	writeDelay = 8 * time.Second
	// A change of words alone is written a few times at once, and then once in each period.
	rewordBurst, rewordPeriod = 3, 5 * time.Minute
	// hungAfter is how long a write may take before the source is down.
	hungAfter = 30 * time.Second
	// exitPatience is how long the last write may delay the exit, in real time.
	exitPatience = 3 * time.Second
)

// Store is one node's state file. A command calls Read. A server calls Open, then Changed after a poll that may have
// changed a record, then Close.
type Store struct {
	dir    directory
	clock  clock.Clock
	logger *slog.Logger

	changed, urgent  chan struct{}
	closing, stopped chan struct{}

	// These belong to the goroutine that writes, once Open has started it.
	current    func() Saved
	written    *records.Node
	rewordings *rate.Limiter
	// unusable is why the file must be moved aside before anything is written, or nil.
	unusable error

	mu sync.Mutex
	// failure is that of the last attempt. Failure returns the same pointer until the next.
	failure      *snapshot.Failure
	writingSince time.Time
}

// New returns the Store of a node in a directory. It does no I/O.
func New(dir, node string, clock clock.Clock, logger *slog.Logger) *Store {
	return &Store{
		dir: directory{path: dir, node: node}, clock: clock, logger: logger,
		rewordings: rate.NewLimiter(rate.Every(rewordPeriod), rewordBurst),
		changed:    make(chan struct{}, 1), urgent: make(chan struct{}, 1),
		closing: make(chan struct{}), stopped: make(chan struct{}),
	}
}

// Path returns that of the state file.
func (s *Store) Path() string { return s.dir.file() }

// Read returns what was saved, if anything, and changes no file.
func (s *Store) Read() Saved {
	saved, err := s.dir.read()
	s.setFailure(readFailure(s.Path(), err))
	return saved
}

// Open returns what was saved, if anything, and starts the goroutine that writes. It moves an unusable file aside.
// That goroutine asks current for what is known, which spares making records that are never written.
func (s *Store) Open(current func() Saved) Saved {
	s.current = current
	var saved Saved
	saved, s.unusable = s.dir.read()
	s.dir.removeAbandoned()
	err := s.moveUnusableAside()
	if err == nil {
		err = s.dir.tryWrite()
	}
	s.setFailure(writeFailure(s.Path(), err))
	go s.run()
	return saved
}

// Changed has what is known written soon, if it differs from what was last written.
func (s *Store) Changed() { signal(s.changed) }

// Hurry has the last change written without the usual delay.
func (s *Store) Hurry() { signal(s.urgent) }

// Close writes once more, so that the next exporter also knows until when this one was looking.
func (s *Store) Close() {
	close(s.closing)
	select {
	case <-s.stopped:
	case <-time.After(exitPatience):
		s.logger.Warn("The state was not saved before shutdown", "path", s.Path(), "err", errHung)
	}
}

// Failure returns why the file cannot be used or written, or nil.
func (s *Store) Failure() *snapshot.Failure {
	s.mu.Lock()
	defer s.mu.Unlock()
	if !s.writingSince.IsZero() && s.clock.Since(s.writingSince) >= hungAfter {
		return writeFailure(s.Path(), errHung)
	}
	return s.failure
}

func signal(channel chan struct{}) {
	select {
	case channel <- struct{}{}:
	default:
	}
}

func (s *Store) run() {
	defer close(s.stopped)
	for s.awaitWrite() {
		latest := s.current()
		if s.written != nil && reflect.DeepEqual(*s.written, latest.Records) {
			continue
		}
		if !s.takeTurn(latest) || s.write(latest) != nil {
			signal(s.changed) // to try again after the delay
		}
	}
	s.writeAtExit()
}

// takeTurn returns whether a change may be written now. One of words alone uses up a rewording.
func (s *Store) takeTurn(latest Saved) bool {
	if s.written == nil || !records.HaveSameFacts(*s.written, latest.Records) {
		return true
	}
	return s.rewordings.AllowN(s.clock.Now(), 1)
}

// writeAtExit does not bring back a file that a person has removed so that the next exporter starts afresh.
func (s *Store) writeAtExit() {
	latest := s.current()
	if latest.At.IsZero() || (s.written != nil && s.dir.hasNoFile()) {
		return
	}
	if err := s.write(latest); err != nil {
		s.logger.Warn("The state was not saved before shutdown", "path", s.Path(), "err", cause(err))
	}
}

// awaitWrite waits for a change and then for the delay. It returns false once the Store is closing.
func (s *Store) awaitWrite() bool {
	select {
	case <-s.changed:
	case <-s.closing:
		return false
	}
	delay := s.clock.NewTimer(writeDelay)
	defer delay.Stop()
	select {
	case <-delay.C():
	case <-s.urgent:
	case <-s.closing:
		return false
	}
	// What has changed meanwhile is in this write, and must not start the delay for another.
	select {
	case <-s.changed:
	default:
	}
	return true
}

func (s *Store) write(saved Saved) error {
	s.mu.Lock()
	s.writingSince = s.clock.Now()
	s.mu.Unlock()

	s.written = nil
	err := s.moveUnusableAside()
	if err == nil {
		err = s.dir.write(saved)
	}
	if err == nil {
		s.written = &saved.Records
	}
	s.setFailure(writeFailure(s.Path(), err))
	return err
}

func (s *Store) moveUnusableAside() error {
	if s.unusable == nil {
		return nil
	}
	aside, err := s.dir.moveAside(s.clock.Now())
	switch {
	case err == nil:
		s.logger.Warn("Cannot use the state file, so it was moved aside and the exporter starts without it", "reason", cause(s.unusable), "moved_to", aside)
	case !errors.Is(err, fs.ErrNotExist): // unless somebody has removed it meanwhile
		return err
	}
	s.unusable = nil
	return nil
}

func (s *Store) setFailure(failure *snapshot.Failure) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.failure = failure
	s.writingSince = time.Time{}
}
