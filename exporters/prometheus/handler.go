// Package prometheus serves snapshots as Prometheus metrics.
//
// Nearly all series change only when the node does, and most of the others only when something is counted. Both kinds
// are compressed once for each change, and a scrape sends the stored bytes followed by the few live series.
package prometheus

import (
	"io"
	"log/slog"
	"maps"
	"net"
	"net/http"
	"regexp"
	"slices"
	"sync"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/collectors"
	"github.com/prometheus/client_golang/prometheus/collectors/version"
	"github.com/prometheus/common/expfmt"
	"github.com/prometheus/common/model"

	"github.com/podresources/podresources-exporter/collector/snapshot"
)

// Config says which metrics to serve.
type Config struct {
	Node string
	// Snapshot returns the newest snapshot, or nil before the first.
	Snapshot func() *snapshot.Snapshot
	// Exclude matches the names of metrics to leave out. It may be nil.
	Exclude *regexp.Regexp
	// CompactSizes exports one stage for a pod with no open resize: allocated or, where that is unknown, desired.
	CompactSizes bool
	// OnlyResizing exports no size for such a pod, and no series at all unless it has a holding or a finding.
	OnlyResizing bool
	// MaxDeviceIDs caps the series that one container, resource or pool has in each per-device metric.
	MaxDeviceIDs int
	// ProcessMetrics adds the go_ and process_ metrics.
	ProcessMetrics bool
	// Tracing is nil while tracing is off.
	Tracing Tracing
	// FailedEvents counts the Kubernetes Events that could not be written. It is nil while those are off.
	FailedEvents func() uint64
	Logger       *slog.Logger
}

// Tracing is what the metrics need to know of the trace exporter.
type Tracing interface {
	Dropped() uint64
	Sampled(snapshot.SpanRef) bool
}

const formatKeptFor = 2 * time.Minute

// usualLiveSize is in deflated bytes.
const usualLiveSize = 8 << 10

type handler struct {
	config       Config
	stable, live []family
	process      *prometheus.Registry

	mu sync.Mutex
	// stored has each type of format that has been asked for.
	stored     map[expfmt.FormatType]*stored
	compressor *compressor
	series     series
}

// NewHandler returns the handler of the metrics route. It never calls the kubelet.
func NewHandler(config Config) http.Handler {
	h := &handler{config: config, process: prometheus.NewRegistry(), stored: map[expfmt.FormatType]*stored{}, compressor: newCompressor()}
	isExcluded := func(f family) bool { return h.excluded(prefix + f.name) }
	h.stable = slices.DeleteFunc(slices.Concat(
		deviceFamilies(config.MaxDeviceIDs, h.excluded), inventoryFamilies(config.MaxDeviceIDs), pinningFamilies(),
		sizeFamilies(config.CompactSizes, config.OnlyResizing), numaFamilies(), configFamilies(), resizeFamilies(), adviceFamilies(config.OnlyResizing), findingFamilies(),
		counterFamilies(config.Tracing),
	), isExcluded)
	h.live = slices.DeleteFunc(liveFamilies(config.Tracing, config.FailedEvents), isExcluded)
	prometheus.WrapRegistererWith(prometheus.Labels{"node": config.Node}, h.process).MustRegister(version.NewCollector(prefix + "exporter"))
	if config.ProcessMetrics {
		h.process.MustRegister(collectors.NewGoCollector(), collectors.NewProcessCollector(collectors.ProcessCollectorOpts{}))
	}
	return h
}

func (h *handler) excluded(name string) bool {
	return h.config.Exclude != nil && h.config.Exclude.MatchString(name)
}

func (h *handler) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	// These are the formats that Prometheus reads. The first is also for a client that accepts anything.
	format := expfmt.NegotiateAccept(r.Header, expfmt.FmtText, expfmt.FmtOpenMetrics_1_0_0, expfmt.FmtOpenMetrics_0_0_1, expfmt.FmtProtoDelim)
	member, err := h.compress(format)
	if err != nil {
		h.config.Logger.Error("Cannot encode the metrics", "err", err)
		http.Error(w, "cannot encode the metrics: "+err.Error(), http.StatusInternalServerError)
		return
	}
	w.Header().Set("Content-Type", string(format))
	w.Header().Set("Vary", "Accept, Accept-Encoding")
	if err := send(w, r, member); err != nil {
		h.config.Logger.Debug("A scraper left before the end", "err", err)
	}
}

// compress returns the newest snapshot as a gzip member. Scrapers that come together share all but its live families.
func (h *handler) compress(format expfmt.Format) (net.Buffers, error) {
	h.mu.Lock()
	defer h.mu.Unlock()
	snap := h.config.Snapshot()
	stored, err := h.update(format, snap)
	if err != nil {
		return nil, err
	}
	h.compressor.begin(stored, usualLiveSize)
	err = h.encodeLive(h.compressor, format, snap)
	return h.compressor.member(), err
}

// update returns all of a snapshot but its live families.
func (h *handler) update(format expfmt.Format, snap *snapshot.Snapshot) (storedPrefix, error) {
	if snap == nil {
		return storedPrefix{}, nil
	}
	kind := format.FormatType()
	if h.stored[kind] == nil {
		h.stored[kind] = newStored(format, h.stable, h.compressor, &h.series)
	}
	response, err := h.stored[kind].update(snap)
	// A format that is no longer asked for must not keep its series in memory for good.
	maps.DeleteFunc(h.stored, func(_ expfmt.FormatType, old *stored) bool {
		return old.err != nil || snap.TakenAt.Sub(old.last.TakenAt) > formatKeptFor
	})
	return response, err
}

// newEncoder spares the search for names to escape, as none of ours needs that.
func newEncoder(into io.Writer, format expfmt.Format) expfmt.Encoder {
	return expfmt.NewEncoder(into, format.WithEscapingScheme(model.NoEscaping))
}

func (h *handler) encodeLive(into io.Writer, format expfmt.Format, snap *snapshot.Snapshot) error {
	encoder := newEncoder(into, format)
	for i := 0; snap != nil && i < len(h.live); i++ {
		if built := h.series.build(&h.live[i], snap); built != nil {
			if err := encoder.Encode(built); err != nil {
				return err
			}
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
