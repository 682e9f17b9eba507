// Package prometheus serves snapshots as Prometheus metrics.
//
// Nearly all series change only when the node does, and most of the others only when something is counted. Both kinds
// are encoded and compressed once for each change, and a scrape sends the stored bytes followed by the few live series.
package prometheus

import (
	"bytes"
	"io"
	"log/slog"
	"net/http"
	"regexp"
	"slices"
	"sync"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/collectors"
	"github.com/prometheus/client_golang/prometheus/collectors/version"
	"github.com/prometheus/common/expfmt"

	"github.com/podresources/podresources-exporter/collector/snapshot"
)

// Config says which metrics to serve.
type Config struct {
	Node string
	// Snapshot returns the newest snapshot, or nil before the first.
	Snapshot func() *snapshot.Snapshot
	// Exclude matches the names of metrics to leave out. It may be nil.
	Exclude *regexp.Regexp
	// CompactSizes exports the allocated stage alone for a pod with no open resize.
	CompactSizes bool
	// MaxDeviceIDs caps the series that one container has in each per-device metric.
	MaxDeviceIDs int
	// ProcessMetrics adds the go_ and process_ metrics.
	ProcessMetrics bool
	// Tracing is nil while tracing is off.
	Tracing Tracing
	Logger  *slog.Logger
}

// Tracing is what the metrics need to know of the trace exporter.
type Tracing interface {
	Dropped() uint64
	Sampled(snapshot.SpanRef) bool
}

type handler struct {
	config                Config
	stable, tallies, live []family
	process               *prometheus.Registry

	mu sync.Mutex
	// stored has one state, in each format that has been asked for.
	stored   map[expfmt.Format]*encoded
	storedOf *snapshot.State
}

// encoded is the stable families, and the same followed by those of one tally.
type encoded struct {
	stable, withTallies *storedPrefix
	tally               tally
}

// NewHandler returns the handler of the metrics route. It never calls the kubelet.
func NewHandler(config Config) http.Handler {
	h := &handler{config: config, process: prometheus.NewRegistry()}
	isExcluded := func(f family) bool { return h.excluded(prefix + f.name) }
	h.stable = slices.DeleteFunc(slices.Concat(
		sizeFamilies(config.CompactSizes), deviceFamilies(config.MaxDeviceIDs, h.excluded), pinningFamilies(),
		numaFamilies(), resizeFamilies(), findingFamilies(),
	), isExcluded)
	h.tallies = slices.DeleteFunc(tallyFamilies(config.Tracing), isExcluded)
	h.live = slices.DeleteFunc(liveFamilies(), isExcluded)
	prometheus.WrapRegistererWith(prometheus.Labels{"node": config.Node}, h.process).MustRegister(version.NewCollector(prefix + "exporter"))
	if config.ProcessMetrics {
		h.process.MustRegister(collectors.NewGoCollector(), newProcessCollector())
	}
	return h
}

func (h *handler) excluded(name string) bool {
	return h.config.Exclude != nil && h.config.Exclude.MatchString(name)
}

func (h *handler) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	// These are the formats that Prometheus reads. The first is also for a client that accepts anything.
	format := expfmt.NegotiateAccept(r.Header, expfmt.FmtText, expfmt.FmtOpenMetrics_1_0_0, expfmt.FmtOpenMetrics_0_0_1, expfmt.FmtProtoDelim)
	snap, stored, err := h.current(format)
	var rest bytes.Buffer
	if err == nil {
		err = h.encodeLive(&rest, format, snap)
	}
	if err != nil {
		h.config.Logger.Error("Cannot encode the metrics", "err", err)
		http.Error(w, "cannot encode the metrics: "+err.Error(), http.StatusInternalServerError)
		return
	}
	w.Header().Set("Content-Type", string(format))
	w.Header().Set("Vary", "Accept, Accept-Encoding")
	if acceptsGzip(r.Header) {
		w.Header().Set("Content-Encoding", "gzip")
		err = stored.writeGzip(w, rest.Bytes())
	} else {
		err = stored.writePlain(w, rest.Bytes())
	}
	if err != nil {
		h.config.Logger.Debug("A scraper left before the end", "err", err)
	}
}

// current returns the newest snapshot with all but its live families. Scrapers that come together share one encoding.
func (h *handler) current(format expfmt.Format) (*snapshot.Snapshot, *storedPrefix, error) {
	h.mu.Lock()
	defer h.mu.Unlock()
	snap := h.config.Snapshot()
	if snap == nil {
		return nil, &storedPrefix{}, nil
	}
	if snap.State != h.storedOf {
		h.storedOf, h.stored = snap.State, map[expfmt.Format]*encoded{}
	}
	if h.stored[format] == nil {
		stable, err := storePrefix(func(w io.Writer) error { return encode(expfmt.NewEncoder(w, format), h.stable, snap) })
		if err != nil {
			return nil, nil, err
		}
		h.stored[format] = &encoded{stable: stable}
	}
	stored := h.stored[format]
	if tally := tallyOf(snap, h.config.Tracing); stored.withTallies == nil || stored.tally != tally {
		var plain bytes.Buffer
		if err := encode(expfmt.NewEncoder(&plain, format), h.tallies, snap); err != nil {
			return nil, nil, err
		}
		withTallies, err := stored.stable.followedBy(plain.Bytes(), false)
		if err != nil {
			return nil, nil, err
		}
		stored.withTallies, stored.tally = withTallies, tally
	}
	return snap, stored.withTallies, nil
}

func (h *handler) encodeLive(w io.Writer, format expfmt.Format, snap *snapshot.Snapshot) error {
	encoder := expfmt.NewEncoder(w, format)
	if snap != nil {
		if err := encode(encoder, h.live, snap); err != nil {
			return err
		}
	}
	gathered, err := h.process.Gather()
	if err != nil {
		h.config.Logger.Debug("Some process metrics are missing", "err", err)
	}
	for _, family := range gathered {
		if h.excluded(family.GetName()) {
			continue
		}
		if err := encoder.Encode(family); err != nil {
			return err
		}
	}
	if closer, ok := encoder.(expfmt.Closer); ok {
		return closer.Close() // OpenMetrics ends with a mark
	}
	return nil
}

// encode builds one family at a time, so that only one is ever in memory.
func encode(encoder expfmt.Encoder, families []family, snap *snapshot.Snapshot) error {
	var memory scratch
	for i := range families {
		if built := families[i].build(snap, &memory); built != nil {
			if err := encoder.Encode(built); err != nil {
				return err
			}
		}
	}
	return nil
}
