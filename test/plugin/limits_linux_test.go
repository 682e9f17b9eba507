package plugin

import (
	"fmt"
	"io"
	"net/http"
	"os/exec"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/podresources/podresources-exporter/collector/snapshot"
	"github.com/podresources/podresources-exporter/test/harness"
	"github.com/podresources/podresources-exporter/test/harness/standin"
)

const maxMiB = 512

// runForPeak runs a program, and returns the last peak of memory that the kernel gave for it. The figure that wait4
// gives would be at least this process's own peak.
func runForPeak(program *exec.Cmd) (peakMiB int64, err error) {
	if err := program.Start(); err != nil {
		return 0, err
	}
	ended, ticker := make(chan error), time.NewTicker(2*time.Millisecond)
	defer ticker.Stop()
	go func() { ended <- program.Wait() }()
	for {
		if peak, err := harness.MemoryOf(program.Process.Pid, "VmHWM"); err == nil {
			peakMiB = peak >> 20
		}
		select {
		case err := <-ended:
			return peakMiB, err
		case <-ticker.C:
		}
	}
}

// ends keeps the start and the end of an output, and none of the rest.
type ends struct{ start, end string }

func (e *ends) Write(p []byte) (int, error) {
	const kept = 2000
	e.start += string(p[:min(len(p), kept-len(e.start))])
	e.end += string(p)
	e.end = e.end[max(len(e.end)-kept, 0):]
	return len(p), nil
}

// expectBounded runs the plugin, and wants an exit code, a phrase near an end of its output, and at most maxMiB.
func expectBounded(t testing.TB, in *standin.Cluster, args string, exitCode int, phrase string) int64 {
	t.Helper()
	var output ends
	plugin := command(t, in, strings.Fields(args+" --node-timeout=1m")...)
	plugin.Stdout, plugin.Stderr = &output, &output
	peak, err := runForPeak(plugin)
	if plugin.ProcessState.ExitCode() != exitCode || !strings.Contains(strings.Join(strings.Fields(output.start+output.end), " "), phrase) {
		t.Errorf("%s: want exit code %d and %q; got %v and:\n%s\n...\n%s", args, exitCode, phrase, err, output.start, output.end)
	}
	if peak > maxMiB {
		t.Errorf("%s took %d MiB", args, peak)
	}
	return peak
}

// oversized is a reply that repeats one piece up to a size.
type oversized struct {
	name, start, piece, end string
	bytes                   int
	args                    string
	exitCode                int
	phrase                  string
}

func oversizedReplies() []oversized {
	const decoded, together = "64 MiB once decoded", "together are larger than the limit of 96 MiB"
	return []oversized{
		{"33 MiB", `"pods":[`, " ", `]`, 33 << 20, "findings", 2, "limit of 32 MiB"},
		{"containers", `"pods":[{"containers":[`, `{},`, `{}]}]`, 31 << 20, "devices", 2, decoded},
		{"CPU sets", `"pods":[`, `{"cpus":"0-8191"},`, `{}]`, 31 << 20, "resizes", 2, decoded},
		{"escapes", `"notSeen":[`, `"` + strings.Repeat("<", 4000) + `",`, `""]`, 31 << 20, "findings -o json", 2, decoded},
		{"one size", `"pods":[{"sizes":{"desired":{`, `"a":1,`, `"a":1}}}]`, 31 << 20, "resizes", 2, "not a snapshot"},
		{"findings that add up", `"findings":[`, `{},`, `{}]`, 500 << 10, "findings", 2, together},
		{"resizes that add up", `"pods":[`, `{"resize":{}},`, `{}]`, 1 << 20, "resizes -o yaml", 2, together},
		{"the most containers", `"pods":[{"containers":[`, `{},`, `{}]}]`, 280 << 10, "inspect n-0 -o yaml", 0, "node: n-0"},
		{"the most escapes", `"notSeen":[`, `"` + strings.Repeat("<", 4000) + `",`, `""]`, 10 << 20, "inspect n-0 -o json", 0, `"node": "n-0"`},
	}
}

func (o oversized) serve(t testing.TB, count int) *standin.Cluster {
	t.Helper()
	const chunkBytes = 16 << 10
	chunk, nodes := strings.Repeat(o.piece, chunkBytes/len(o.piece)), make([]standin.Node, count)
	for i := range nodes {
		name := fmt.Sprint("n-", i)
		nodes[i] = standin.Node{Name: name, Exporter: http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
			_, err := fmt.Fprintf(w, `{"node":%q,"takenAt":%q,"sources":[{"name":"pods","up":true}],"findings":[],%s`, name, time.Now().Format(time.RFC3339), o.start)
			for sent := 0; err == nil && sent < o.bytes; sent += len(chunk) {
				_, err = io.WriteString(w, chunk)
			}
			_, _ = io.WriteString(w, o.end+"}")
		})}
	}
	return standin.Start(t, nodes...)
}

func TestRepliesPastALimitAreRefusedByName(t *testing.T) {
	for _, reply := range oversizedReplies() {
		t.Run(reply.name, func(t *testing.T) { expectBounded(t, reply.serve(t, 3), reply.args, reply.exitCode, reply.phrase) })
	}
}

// BenchmarkAHundredOversizedReplies fails above maxMiB.
func BenchmarkAHundredOversizedReplies(b *testing.B) {
	for _, reply := range oversizedReplies() {
		b.Run(reply.name, func(b *testing.B) {
			for in := reply.serve(b, 100); b.Loop(); {
				b.ReportMetric(float64(expectBounded(b, in, reply.args, reply.exitCode, reply.phrase)), "MiB")
			}
		})
	}
}

func TestEightThousandResizesFitInMemoryAsYAML(t *testing.T) {
	crowded := edited(t, recorded(t, "1.35.4", "3-stuck"), func(snap *snapshot.Snapshot) {
		web := snap.Pods[slices.IndexFunc(snap.Pods, func(pod snapshot.Pod) bool { return pod.String() == "shop/web" })]
		snap.Pods = slices.Repeat([]snapshot.Pod{web}, 1000)
	})
	var nodes []standin.Node
	for i := range 8 {
		nodes = append(nodes, serving(t, fmt.Sprint("n-", i), crowded))
	}
	t.Log(expectBounded(t, standin.Start(t, nodes...), "resizes -o yaml", 0, "nodesSeen: 8 notSeen: []"), "MiB")
}

func TestAListOrAnErrorThatNeverEndsIsRefused(t *testing.T) {
	in := standin.Start(t, standin.Node{Name: "n", Exporter: http.NotFoundHandler()})
	endless := func(path string, code int, start, piece string) {
		in.Intercept(func(w http.ResponseWriter, r *http.Request) bool {
			if !strings.HasSuffix(r.URL.Path, path) {
				return false
			}
			w.WriteHeader(code)
			_, err := io.WriteString(w, start)
			for chunk := strings.Repeat(piece, 1000); err == nil && chunk != ""; {
				_, err = io.WriteString(w, chunk)
			}
			return true
		})
	}
	endless("/pods", http.StatusOK, `{"metadata":{"continue":"again"},"items":[]}`, "")
	expectBounded(t, in, "findings", 2, "or 1000 pages")
	endless("/nodes", http.StatusOK, `{"items":[`, `{"metadata":{"name":"n"}},`)
	expectBounded(t, in, "findings", 2, "cannot list nodes: the list goes past the limit of 100000 items")
	endless("/pods", http.StatusOK, `{"items":[{"metadata":{"name":"`, "aaaaaaaa")
	expectBounded(t, in, "findings", 2, "an object is larger than the limit of 32 MiB")
	endless("/pods/web", http.StatusOK, `{"spec":{"containers":[`+strings.Repeat("{},", 1<<20)+"{}]}}", "")
	expectBounded(t, in, "inspect shop/web", 2, "an object is larger than the limit of 64 MiB once decoded")
	endless("/snapshot.json", http.StatusBadGateway, "", "aaaaaaaa")
	expectBounded(t, in, "findings", 2, "cannot reach its exporter")
}
