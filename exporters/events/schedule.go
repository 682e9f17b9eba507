package events

import (
	"cmp"
	"maps"
	"slices"
	"time"

	"golang.org/x/time/rate"
	corev1 "k8s.io/api/core/v1"

	"github.com/podresources/podresources-exporter/collector/snapshot"
)

// The node and each notice have an allowance: a burst of writes, and then one in each period. Only news may use up the
// reserve, so that a figure that keeps moving or a namespace that keeps failing delays no news.
const (
	nodeBurst, nodeReserve, nodePeriod       = 20, 5, 10 * time.Second
	noticeBurst, noticeReserve, noticePeriod = 6, 2, time.Minute
)

const (
	// rewordAfter is how soon an Event follows a summary whose figures have moved.
	rewordAfter = 5 * time.Minute
	// renewAfter leaves room for an outage within the hour that an API server keeps an Event after its last write.
	renewAfter = 20 * time.Minute
)

// The pause after a failed write doubles from the first of these to the second.
const (
	firstRetry, maxRetry               = 2 * time.Second, time.Minute
	firstRefusedRetry, maxRefusedRetry = time.Minute, 10 * time.Minute
)

// schedule decides which Events to write when. Nothing queues: a write is made from the newest snapshot when it may start.
type schedule struct {
	now       time.Time
	allowance *rate.Limiter
	entries   map[string]*entry
	// writing has the namespaces with a write under way. Each has one at a time, which keeps its Events in order.
	writing map[string]bool
	// failing has the namespaces whose last write failed, with the time before which none is tried.
	failing map[string]time.Time
}

// entry is one notice, with what the API server has been told of it.
type entry struct {
	notice
	// hasCleared is set once the finding has gone.
	hasCleared bool
	// told is what the newest Event says of the finding. It is nil before the first, and after the one that clears it.
	told *wording
	// isInDoubt is set after a write that got no answer. It may have been stored, so the next one is due in any case.
	isInDoubt bool
	// writtenAt is zero where only an earlier exporter has written.
	writtenAt time.Time
	allowance *rate.Limiter
	// pause is zero unless the last write failed.
	pause   time.Duration
	retryAt time.Time
}

// write is one Event on its way to the API server.
type write struct {
	entry *entry
	event *corev1.Event
	// says is nil for an Event that clears.
	says *wording
	// unlessWrittenSince is set where an earlier exporter's Event will do, if it is that recent.
	unlessWrittenSince time.Time
}

func newSchedule() *schedule {
	return &schedule{
		allowance: rate.NewLimiter(rate.Every(nodePeriod), nodeBurst),
		entries:   map[string]*entry{}, writing: map[string]bool{}, failing: map[string]time.Time{},
	}
}

// track gives a notice that holds an entry, or brings the one that it has up to date.
func (s *schedule) track(n notice) *entry {
	e := s.entries[n.name]
	if e == nil {
		e = &entry{allowance: rate.NewLimiter(rate.Every(noticePeriod), noticeBurst)}
		s.entries[n.name] = e
	}
	e.notice = n
	e.hasCleared = false
	return e
}

// resume takes the restored findings as told, so that one that still holds is no news, and one that has gone is cleared.
func (s *schedule) resume(first *snapshot.Snapshot) {
	earlier := *first
	earlier.State = &snapshot.State{Pods: first.Pods, Conflicts: first.Conflicts, Findings: first.Restored}
	told, _ := noticesOf(&earlier)
	for _, notice := range told {
		s.track(notice).told = new(notice.wording)
	}
}

func (s *schedule) update(snap *snapshot.Snapshot) {
	if s.now.IsZero() {
		s.resume(snap)
	}
	s.now = snap.TakenAt
	due, present := noticesOf(snap)
	for _, notice := range due {
		s.track(notice)
	}
	for key, e := range s.entries {
		if !e.hasCleared && !present[key] {
			e.hasCleared = true
			e.addEnding(snap)
		}
		// An entry outlasts its finding until its allowance is whole, or one that comes and goes would have no limit.
		isDone := !e.hasChanged() && !s.writing[e.namespace()] && e.allowance.TokensAt(s.now) >= noticeBurst
		podHasGone := e.pod != nil && snap.Pod(*e.pod) == nil
		isStillNews := e.outlastsPod && e.hasChanged() && e.pause == 0 // one failed write gives it up
		if e.hasCleared && (isDone || (podHasGone && !isStillNews)) {
			delete(s.entries, key)
		}
	}
	maps.DeleteFunc(s.failing, func(_ string, retryAt time.Time) bool { return s.now.Sub(retryAt) > 2*maxRefusedRetry })
}

// take returns the writes that may start now, and counts them as under way.
func (s *schedule) take() (writes []write) {
	var due []*entry
	for _, e := range s.entries {
		if e.isDue(s.now) {
			due = append(due, e)
		}
	}
	slices.SortFunc(due, s.compare)
	for _, e := range due {
		namespace := e.namespace()
		if s.writing[namespace] || s.now.Before(s.failing[namespace]) || !s.isAllowed(e) {
			continue
		}
		s.allowance.AllowN(s.now, 1)
		s.writing[namespace] = true
		writes = append(writes, e.nextWrite(s.now))
	}
	return writes
}

func (e *entry) nextWrite(now time.Time) write {
	if e.hasCleared {
		return write{entry: e, event: e.event(now, e.name+".cleared", corev1.EventTypeNormal, e.reason()+"Cleared", e.clearedMessage)}
	}
	next := write{entry: e, event: e.event(now, e.name, corev1.EventTypeWarning, e.reason()+"Finding", e.message), says: new(e.wording)}
	if e.writtenAt.IsZero() && !e.hasChanged() && e.told.advice == e.advice {
		// An Event from before the finding began is of an earlier time that it held, and was cleared since.
		next.unlessWrittenSince = slices.MaxFunc([]time.Time{e.firstSeen.Truncate(time.Second), now.Add(-renewAfter)}, time.Time.Compare)
	}
	return next
}

// hasChanged reports whether the finding has come, gone or changed its state since the newest Event.
func (e *entry) hasChanged() bool {
	if e.hasCleared {
		return e.isInDoubt || e.told != nil
	}
	return e.isInDoubt || e.told == nil || e.told.state != e.state
}

func (e *entry) isDue(now time.Time) bool {
	age := now.Sub(e.writtenAt)
	switch {
	case now.Before(e.retryAt), age < time.Second: // an Event's time has whole seconds, and must tell which is newest
		return false
	case e.hasCleared, e.hasChanged():
		return e.hasChanged()
	default:
		// Going stale is left to the renewal, or each restart of the kubelet would rewrite every Event twice.
		figuresMoved := e.told.message != e.message && !e.isStale
		return e.told.advice != e.advice || age >= renewAfter || (figuresMoved && age >= rewordAfter)
	}
}

// isUrgent reports whether an entry goes ahead of the others, and may use the node's reserve.
func (s *schedule) isUrgent(e *entry) bool {
	_, isFailing := s.failing[e.namespace()]
	return e.hasChanged() && e.pause == 0 && !isFailing
}

func (s *schedule) isAllowed(e *entry) bool {
	ofNode, ofNotice := s.allowance.TokensAt(s.now), e.allowance.TokensAt(s.now)
	if !s.isUrgent(e) {
		ofNode -= nodeReserve
	}
	if !e.hasChanged() {
		ofNotice -= noticeReserve
	}
	return ofNode >= 1 && ofNotice >= 1
}

// compare puts news first, and the worst of it first. The rest take turns.
func (s *schedule) compare(a, b *entry) int {
	rank := func(e *entry) int {
		if !s.isUrgent(e) {
			return len(snapshot.Severities())
		}
		return slices.Index(snapshot.Severities(), e.severity)
	}
	return cmp.Or(cmp.Compare(rank(a), rank(b)), a.lastTurn().Compare(b.lastTurn()), cmp.Compare(a.name, b.name))
}

func (e *entry) lastTurn() time.Time { return cmp.Or(e.retryAt, e.writtenAt) }

// record takes the end of a write.
func (s *schedule) record(ended result) {
	e, failure, namespace := ended.entry, ended.failure, ended.event.Namespace
	delete(s.writing, namespace)
	if failure == nil {
		delete(s.failing, namespace)
		e.allowance.AllowN(s.now, 1)
		e.told = ended.says
		if e.told != nil {
			e.told.message = ended.stored.Message
		}
		e.isInDoubt = false
		e.writtenAt = ended.stored.LastTimestamp.Time
		e.pause = 0
		e.retryAt = time.Time{}
		return
	}
	first, most := firstRetry, maxRetry
	if failure.isRefusal {
		first, most = firstRefusedRetry, maxRefusedRetry
	}
	e.pause = min(max(2*e.pause, first), most)
	e.retryAt = s.now.Add(e.pause)
	e.isInDoubt = e.isInDoubt || failure.mayBeStored
	namespacePause := min(max(failure.retryAfter, firstRetry), maxRetry)
	s.failing[namespace] = s.now.Add(namespacePause)
}
