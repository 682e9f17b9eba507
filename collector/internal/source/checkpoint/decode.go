// Package checkpoint reads the kubelet's state files: allocated and actuated sizes, and the CPU and memory managers'.
//
// From Kubernetes 1.38 these files hold env values. Nothing here keeps or quotes anything but identity and sizes,
// which is why the errors of encoding/json are never passed on.
package checkpoint

import (
	"cmp"
	"encoding/json"
	"errors"
	"hash/fnv"
	"slices"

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

// object is a JSON object whose values are not decoded yet.
type object map[string]json.RawMessage

// get decodes one key, and leaves into alone where the key is missing.
func (o object) get(key string, into any) error {
	if raw, present := o[key]; present && json.Unmarshal(raw, into) != nil {
		return errShape
	}
	return nil
}

func (o object) has(key string) bool { return o[key] != nil }

// hasOnly reports whether there is no key but these.
func (o object) hasOnly(keys ...string) bool {
	for key := range o {
		if !slices.Contains(keys, key) {
			return false
		}
	}
	return true
}

// decode tells a file's layout from its content and verifies it. A file that cannot be believed yields no data.
func decode(name string, data []byte, cache *entryCache) *snapshot.CheckpointContents {
	contents := &snapshot.CheckpointContents{Checkpoint: snapshot.Checkpoint{File: name, State: snapshot.CheckpointOK}}
	cache.nextVersion()
	err := decodeInto(contents, data, cache)
	if err == nil {
		slices.SortFunc(contents.Pods, func(a, b snapshot.CheckpointEntry) int { return cmp.Compare(a.UID, b.UID) })
		return contents
	}
	state := snapshot.CheckpointCorrupt
	if errors.Is(err, errLayout) || errors.Is(err, errVersion) {
		state = snapshot.CheckpointUnsupported
	}
	return &snapshot.CheckpointContents{Checkpoint: snapshot.Checkpoint{File: name, State: state, Layout: contents.Layout, Problem: err.Error()}}
}

func decodeInto(contents *snapshot.CheckpointContents, data []byte, cache *entryCache) error {
	if len(data) == 0 {
		return errEmpty
	}
	var file object
	if json.Unmarshal(withoutBOM(data), &file) != nil || file == nil {
		return errSyntax
	}
	switch {
	case file.has("version"):
		return decodePodList(contents, file, cache)
	case file.has("policyName"):
		return decodeManager(contents, file)
	case file.has("data"):
		return decodeSizes(contents, file, cache)
	case file.has("checksum") && file.hasOnly("checksum", "allocationEntries", "resizeStatusEntries"):
		return decodeRequests(contents, file)
	default:
		return errLayout
	}
}

// withoutBOM undoes what an editor or PowerShell does to a copy.
func withoutBOM(data []byte) []byte {
	plain, _, _ := transform.Bytes(unicode.BOMOverride(transform.Nop), data)
	return plain
}

// unwrap returns the document in a file's "data" string, once that matches the checksum under checksumKey.
func unwrap(file object, checksumKey string) (object, error) {
	var data string
	var stored uint64
	if file.get("data", &data) != nil || file.get(checksumKey, &stored) != nil {
		return nil, errShape
	}
	if stored != checksum("(string)"+data) {
		return nil, errChecksum
	}
	var document object
	if json.Unmarshal([]byte(data), &document) != nil {
		return nil, errLayout
	}
	return document, nil
}

// checksum is the kubelet's: FNV-1a over go-spew's rendering of a Go value.
func checksum(rendering string) uint64 {
	hash := fnv.New32a()
	_, _ = hash.Write([]byte(rendering))
	return uint64(hash.Sum32())
}

func markUnverified(contents *snapshot.CheckpointContents) {
	contents.State = snapshot.CheckpointUnverified
	contents.Problem = "the checksum does not match, which in this layout is no sign of damage"
}

func sortByName(entries []snapshot.CheckpointEntry) {
	slices.SortFunc(entries, func(a, b snapshot.CheckpointEntry) int { return cmp.Compare(a.Name, b.Name) })
}
