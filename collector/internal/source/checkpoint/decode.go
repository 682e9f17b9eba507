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
	if errors.Is(err, errLayout) || errors.Is(err, errVersion) || errors.Is(err, errBudget) {
		state = snapshot.CheckpointUnsupported
	}
	return &snapshot.CheckpointContents{Checkpoint: snapshot.Checkpoint{File: name, State: state, Layout: contents.Layout, Problem: err.Error()}}
}

func decodeInto(contents *snapshot.CheckpointContents, data []byte, cache *entryCache) error {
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
		return decodeDevices(contents, file)
	case file.has("Data"):
		return decodeClaims(contents, file)
	case isOldClaimState(contents.File, file):
		contents.Layout, contents.State = claimsLayout, snapshot.CheckpointUnverified
		contents.Problem = "before Kubernetes 1.32 the layout changed with each release, so it is not read"
		return nil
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
func unwrap(file object, checksumKey string, document any) error {
	var stored uint64
	data, err := file.text("data")
	if err != nil || file.get(checksumKey, &stored) != nil {
		return errShape
	}
	if stored != checksum(stringRendering, data...) {
		return errChecksum
	}
	if hasTooManyValues(data) { // the string can spell them with escapes
		return errBudget
	}
	if json.Unmarshal(data, document, jsontext.AllowDuplicateNames(true)) != nil || string(data) == "null" {
		return errLayout
	}
	return nil
}

// stringRendering is what go-spew writes before a string.
const stringRendering = "(string)"

// checksum is the kubelet's: FNV-1a over go-spew's rendering of a Go value.
func checksum(rendering string, rest ...byte) uint64 {
	hash := fnv.New32a()
	_, _ = hash.Write([]byte(rendering))
	_, _ = hash.Write(rest)
	return uint64(hash.Sum32())
}

func markUnverified(contents *snapshot.CheckpointContents) {
	contents.State = snapshot.CheckpointUnverified
	contents.Problem = "the checksum does not match, which in this layout is no sign of damage"
}

func sortByName(entries []snapshot.CheckpointEntry) {
	slices.SortFunc(entries, func(a, b snapshot.CheckpointEntry) int { return cmp.Compare(a.Name, b.Name) })
}
