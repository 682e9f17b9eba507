package checkpoint

import (
	"bytes"
	"errors"

	"github.com/podresources/podresources-exporter/collector/snapshot"
)

// A file's size says little of the memory that decoding takes: "0-8191" becomes 64 KiB, and "a":{} a whole entry.
// With these limits, all of the files together fit the chart's 256Mi. Each is several times what 1,100 pods need.
const (
	// maxJSONSize is for a file that is JSON throughout. One with a pod list has whole specs, which are passed over.
	maxJSONSize = 8 << 20
	// maxValues is for one JSON text, and is checked before that is decoded.
	maxValues = 200_000
	// maxEntries counts pods, containers, volumes, NUMA nodes, blocks of memory and a claim's devices.
	maxEntries = 20_000
	// So many CPUs in lists, or bytes of a name, count as one more entry.
	cpusPerEntry, nameBytesPerEntry = 8, 256
)

var errBudget = errors.New("it has more entries than the exporter decodes")

// hasTooManyValues counts what comes before each value. It may count too many, but never too few.
func hasTooManyValues(text []byte) bool {
	return bytes.Count(text, []byte(","))+bytes.Count(text, []byte("{"))+bytes.Count(text, []byte("[")) > maxValues
}

// spend is called before the entries are made, wherever they can be counted by then.
func (d *decoder) spend(entries int) error {
	d.entries += entries
	if d.entries > maxEntries {
		return errBudget
	}
	return nil
}

// parseCPUs spends a list of CPUs. One list alone is small enough.
func (d *decoder) parseCPUs(text string) (snapshot.IDSet, error) {
	cpus, err := snapshot.ParseIDSet(text)
	if err != nil {
		return cpus, err
	}
	return cpus, d.spend(cpus.Size() / cpusPerEntry)
}

// entriesOf counts a pod of a file of sizes, or one of its parts.
func entriesOf(entry *snapshot.CheckpointEntry) int {
	entries := 1 + (len(entry.UID)+len(entry.Namespace)+len(entry.Name))/nameBytesPerEntry
	for i := range entry.Containers {
		entries += entriesOf(&entry.Containers[i])
	}
	for i := range entry.Volumes {
		entries += entriesOf(&entry.Volumes[i])
	}
	return entries
}

// entriesIn counts a map of pods, with the containers of each.
func entriesIn[Pods ~map[string]map[string]T, T any](pods Pods) int {
	entries := len(pods)
	for _, containers := range pods {
		entries += len(containers)
	}
	return entries
}
