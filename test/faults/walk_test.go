package faults

import (
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"net/http"
	"net/http/httptest"
	"os"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/podresources/podresources-exporter/collector"
	"github.com/podresources/podresources-exporter/collector/snapshot"
	"github.com/podresources/podresources-exporter/exporters/prometheus"
	"github.com/podresources/podresources-exporter/internal/simnode"
	"github.com/podresources/podresources-exporter/test/harness"
)

// walk changes a node at random.
type walk struct {
	t      *testing.T
	node   *simnode.Node
	random *rand.Rand
	// guests are the pods that come and go, by whether they are there.
	guests [3]bool
	// intactState is the CPU manager's file while a damaged one stands in its place.
	intactState []byte
}

func (w *walk) pick(texts ...string) string { return texts[w.random.IntN(len(texts))] }

func (w *walk) write(onNode, text string) error { return w.node.WriteFile(onNode, []byte(text+"\n")) }

func (w *walk) writeOrRemove(onNode, text string) error {
	if w.random.IntN(4) == 0 {
		return os.RemoveAll(w.node.Path(onNode))
	}
	return w.write(onNode, text)
}

func (w *walk) changes() []func() error {
	return []func() error{
		w.moveGuest, w.resize, w.killContainer, w.writeCgroup, w.restartKubelet, w.damageOrMendState,
		w.changeNUMANodes, w.changeHugePages, w.changeCPUs, w.changeFunction,
	}
}

func (w *walk) moveGuest() error {
	index := w.random.IntN(len(w.guests))
	guest := simnode.Pod{Namespace: "ml", Name: fmt.Sprint("guest-", index), Containers: []simnode.Container{{
		Name: "main", Size: simnode.Guaranteed(2000, simnode.GiB), CPUs: simnode.CPURange(4+2*index, 5+2*index),
		Devices: []simnode.Device{{Resource: "example.com/vf", ID: fmt.Sprint("0000:3b:02.", index)}},
	}}}
	w.intactState = nil // the kubelet writes the file anew
	w.guests[index] = !w.guests[index]
	if w.guests[index] {
		return w.node.PutPod(guest)
	}
	return w.node.RemovePod(guest.Key())
}

func (w *walk) resize() error {
	return w.node.Resize("shop/cart", "api", cartSize(300+w.random.Int64N(1000)))
}

func (w *walk) killContainer() error { return w.node.OOMKill("shop/cart", "api") }

func (w *walk) writeCgroup() error {
	setting := w.pick("cpuset.mems.effective=0-1", "cpuset.mems.effective=1", "cpuset.cpus.effective=2-5", "cpu.max=50000 100000", "cpu.weight=7", "memory.max=4096")
	file, line, _ := strings.Cut(setting, "=")
	return w.node.SetCgroup("ml/trainer", "train", file, line)
}

func (w *walk) restartKubelet() error {
	harness.Must(w.t, w.node.StopKubelet())
	return w.node.StartKubelet()
}

func (w *walk) damageOrMendState() error {
	const file = simnode.KubeletRoot + "/cpu_manager_state"
	if intact := w.intactState; intact != nil {
		w.intactState = nil
		return w.node.WriteFile(file, intact)
	}
	w.intactState = readFile(w.t, w.node, file)
	return w.write(file, "{")
}

func (w *walk) changeNUMANodes() error {
	harness.Must(w.t, w.write(simnode.SystemDevices+"/node/node2/cpulist", ""))
	harness.Must(w.t, w.write(simnode.SystemDevices+"/node/node2/hugepages/hugepages-2048kB/free_hugepages", "8"))
	return w.write(simnode.SystemDevices+"/node/online", w.pick("0-1", "0-2", "0-2"))
}

func (w *walk) changeHugePages() error {
	pool := simnode.SystemDevices + "/node/node" + w.pick("0", "1") + "/hugepages/hugepages-" + w.pick("2048", "1048576") + "kB"
	return w.writeOrRemove(pool+"/free_hugepages", strconv.Itoa(w.random.IntN(9)))
}

func (w *walk) changeCPUs() error {
	return w.write(simnode.SystemDevices+"/cpu/online", w.pick("0-30", "0-31"))
}

func (w *walk) changeFunction() error {
	return w.writeOrRemove("/sys/bus/pci/devices/0000:3b:02."+w.pick("0", "1", "2")+"/numa_node", w.pick("0", "1"))
}

// present is what an exporter says of the node as it is now. It leaves out all that takes time or memory to know.
func present(t *testing.T, metrics http.Handler, taken *snapshot.Snapshot) []string {
	t.Helper()
	isPresent := regexp.MustCompile(`^podresources_(source_up|checkpoint_state|device_info|numa_|container_(desired|allocated|actuated|actual|device_info|cpu_info|cpuset_info|pinned))`)
	scrape := httptest.NewRecorder()
	metrics.ServeHTTP(scrape, httptest.NewRequestWithContext(t.Context(), http.MethodGet, "/", http.NoBody))
	facts := slices.DeleteFunc(strings.Split(scrape.Body.String(), "\n"), func(line string) bool { return !isPresent.MatchString(line) })
	note := func(values ...any) {
		encoded, err := json.Marshal(values)
		harness.Must(t, err)
		facts = append(facts, string(encoded))
	}
	for _, cpu := range taken.CPUs {
		note(cpu)
	}
	for _, pod := range taken.Pods {
		note(pod.Name, pod.Cgroup)
		for _, container := range pod.Containers {
			note(pod.Name, container.Name, container.Cgroup)
		}
	}
	return facts
}

func TestAnExporterThatHasSeenManyChangesAgreesWithAFreshOne(t *testing.T) {
	for seed := range uint64(2) {
		t.Run(fmt.Sprint("seed ", seed), func(t *testing.T) {
			old := simulate(t, collector.PodsAPIServer)
			oldMetrics := metricsOf(old.Snapshot)
			w := &walk{t: t, node: old.node, random: rand.New(rand.NewPCG(seed, 0))}
			for range 3 {
				changes := w.changes()
				for _, index := range w.random.Perm(len(changes)) {
					harness.Must(t, changes[index]())
					want := freshPresent(t, old)
					harness.Eventually(t, func() error {
						if diff := cmp.Diff(want, present(t, oldMetrics, old.poll(t, 10*time.Second))); diff != "" {
							return fmt.Errorf("after change %d (-fresh +old):\n%s", index, diff)
						}
						return nil
					})
				}
			}
		})
	}
}

func freshPresent(t *testing.T, old *simulation) []string {
	t.Helper()
	fresh, err := collector.New(collector.Config{
		NodeName: old.node.Name(), RootFS: old.node.Root(), Kubeconfig: old.node.Kubeconfig(),
		PodsSource: collector.PodsAPIServer, PollTimeout: harness.Patience, Clock: old.clock,
	})
	harness.Must(t, err)
	return present(t, metricsOf(fresh.Snapshot), fresh.Once(t.Context()))
}

func metricsOf(newest func() *snapshot.Snapshot) http.Handler {
	return prometheus.NewHandler(prometheus.Config{Snapshot: newest, MaxDeviceIDs: 100})
}
