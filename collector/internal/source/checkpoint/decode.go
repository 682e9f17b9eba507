// Package checkpoint reads the kubelet's state files: allocated and actuated sizes, and those of its resource managers.
//
// From Kubernetes 1.38 these files hold env values. Nothing here keeps or quotes anything but identity and sizes,
// which is why the errors of encoding/json are never passed on.
package checkpoint

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"hash/fnv"
	"slices"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/podresources/podresources-exporter/collector/snapshot"
)

var (
	errEmpty    = errors.New("the file is empty")
	errSyntax   = errors.New("the file is cut short, or is not JSON")
	errShape    = errors.New("a field has the wrong type")
	errChecksum = errors.New("the checksum does not match")
	errLayout   = errors.New("the layout is not one that Kubernetes 1.27 to 1.38 writes")
	errVersion  = errors.New("the version is not v2, the newest that this exporter reads")
)

// decoder fills the contents of one version of a file.
type decoder struct {
	*snapshot.CheckpointContents
	// entries are those spent so far.
	entries int
	// cache is given the pods of this version, and before has those of the last.
	cache  *fileCache
	before map[uint64]*snapshot.CheckpointEntry
	// places has the index of each pod that the method pod has added.
	places map[string]int
	// rendering is the Go value that a manager's checksum covers before Kubernetes 1.37, up to its pod entries. Those
	// are covered too, even when empty, by a 1.36 kubelet with PodLevelResourceManagers on.
	rendering func() (state, podEntries string)
}

// decode tells a file's layout from its content and verifies it. A file that cannot be believed yields no data.
func decode(name string, data []byte, cache *fileCache) *snapshot.CheckpointContents {
	contents := &snapshot.CheckpointContents{Checkpoint: snapshot.Checkpoint{File: name, State: snapshot.CheckpointOK}}
	d := &decoder{CheckpointContents: contents, cache: cache, before: cache.pods, places: map[string]int{}}
	cache.pods = make(map[uint64]*snapshot.CheckpointEntry, len(d.before))
	if err := d.decodeFile(data); err != nil {
		state := snapshot.CheckpointCorrupt
		if errors.Is(err, errLayout) || errors.Is(err, errVersion) || errors.Is(err, errBudget) {
			state = snapshot.CheckpointUnsupported
		}
		return &snapshot.CheckpointContents{Checkpoint: snapshot.Checkpoint{File: name, State: state, Layout: d.Layout, Problem: err.Error()}}
	}
	for _, place := range d.places {
		sortByName(d.Pods[place].Containers)
	}
	slices.SortFunc(d.Pods, func(a, b snapshot.CheckpointEntry) int { return cmp.Compare(a.UID, b.UID) })
	return contents
}

// pod returns a pod of a manager's file, which it adds if that is new. The pointer is good until the next call.
func (d *decoder) pod(uid string) *snapshot.CheckpointEntry {
	if _, found := d.places[uid]; !found {
		d.places[uid] = len(d.Pods)
		d.Pods = append(d.Pods, snapshot.CheckpointEntry{UID: uid})
	}
	return &d.Pods[d.places[uid]]
}

func (d *decoder) decodeFile(data []byte) error {
	if len(data) == 0 {
		return errEmpty
	}
	if hasBOM(data) && len(data) > maxJSONSize {
		return errBudget
	}
	data = withoutBOM(data)
	if hasTooManyValues(data) {
		if !jsontext.Value(data).IsValid(jsontext.AllowDuplicateNames(true)) {
			return errSyntax
		}
		return errBudget
	}
	file, end := splitObject(data)
	if file == nil {
		return errSyntax
	}
	if len(bytes.TrimSpace(data[end:])) > 0 {
		return fmt.Errorf("there is text after the JSON, which ends on line %d at byte %d; if this is a pasted copy, remove the last %d bytes",
			1+bytes.Count(data[:end], []byte("\n")), end, len(data)-end)
	}
	switch {
	case len(data) > maxJSONSize && (file.has("Data") || !file.has("version")):
		return errBudget
	case file.has("Data") && file["Data"][0] == '{':
		return d.decodeDevices(file)
	case file.has("Data"):
		return d.decodeClaims(file)
	case isOldClaimState(d.File, file):
		d.Layout, d.State = claimsLayout, snapshot.CheckpointUnverified
		d.Problem = "before Kubernetes 1.32 the layout changed with each release, so it is not read"
		return nil
	case file.has("version"):
		return d.decodePodList(file)
	case file.has("policyName"):
		return d.decodeManager(file)
	case file.has("data"):
		return d.decodeSizes(file)
	case file.has("checksum") && file.hasOnly("checksum", "allocationEntries", "resizeStatusEntries"):
		return d.decodeRequests(file)
	default:
		return errLayout
	}
}

func hasBOM(data []byte) bool {
	return bytes.HasPrefix(data, []byte("\xef\xbb\xbf")) || bytes.HasPrefix(data, []byte("\xff\xfe")) || bytes.HasPrefix(data, []byte("\xfe\xff"))
}

// withoutBOM undoes what an editor or PowerShell does to a copy.
func withoutBOM(data []byte) []byte {
	if !hasBOM(data) {
		return data
	}
	plain, _, _ := transform.Bytes(unicode.BOMOverride(transform.Nop), data)
	return plain
}

// unwrap decodes the document in a file's "data" string, once that matches the checksum under checksumKey.
func (d *decoder) unwrap(file object, checksumKey string, document any) error {
	var stored uint64
	data, err := file.appendText(d.cache.document[:0], "data")
	if cap(data) <= maxKeptDocument {
		d.cache.document = data
	}
	if err != nil || file.get(checksumKey, &stored) != nil {
		return errShape
	}
	if stored != checksum("(string)", data...) { // as go-spew renders a string
		return errChecksum
	}
	if hasTooManyValues(data) { // the string can spell them with escapes
		return errBudget
	}
	if json.Unmarshal(data, document, jsontext.AllowDuplicateNames(true), valuesWithin(data)) != nil || string(data) == "null" {
		return errLayout
	}
	return nil
}

// checksum is the kubelet's: FNV-1a over go-spew's rendering of a Go value.
func checksum(rendering string, rest ...byte) uint64 {
	hash := fnv.New32a()
	_, _ = hash.Write([]byte(rendering))
	_, _ = hash.Write(rest)
	return uint64(hash.Sum32())
}

func (d *decoder) markUnverified() {
	d.State = snapshot.CheckpointUnverified
	d.Problem = "the checksum does not match, which in this layout is no sign of damage"
}

func sortByName(entries []snapshot.CheckpointEntry) {
	slices.SortFunc(entries, func(a, b snapshot.CheckpointEntry) int { return cmp.Compare(a.Name, b.Name) })
}
