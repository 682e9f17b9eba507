package checkpoint

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"hash/maphash"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/podresources/podresources-exporter/collector/internal/polldata"
	"github.com/podresources/podresources-exporter/collector/internal/source/input"
	"github.com/podresources/podresources-exporter/collector/kubelet/sizes"
	"github.com/podresources/podresources-exporter/collector/relay"
	"github.com/podresources/podresources-exporter/collector/snapshot"
)

// Kept buffers spare a usual node two allocations for each file. No memory is kept for a huge one.
const maxKeptBuffer, maxKeptDocument = 4 << 20, 256 << 10

const (
	allocatedFile    = "allocated_pods_state"
	oldAllocatedFile = "pod_status_manager_state"
	actuatedFile     = "actuated_pods_state"
	cpuFile          = "cpu_manager_state"
	memoryFile       = "memory_manager_state"
	claimsFile       = "dra_manager_state"
	devicesFile      = "kubelet_internal_checkpoint"
)

// IsStateFile reports whether name is the base name of a file that a Reader reads.
func IsStateFile(name string) bool {
	return slices.Contains(relay.StateFiles(), name)
}

// Reader reads the state files in a kubelet's root directory, and decodes those that changed.
type Reader struct {
	root   string
	relay  input.Relay
	buffer bytes.Buffer
	cache  map[string]*fileCache
	last   *polldata.Files
}

// NewReader returns a Reader of the kubelet's root directory.
func NewReader(root string, through input.Relay) *Reader {
	return &Reader{root: root, relay: through, cache: map[string]*fileCache{}}
}

// Read returns the same pointer while no file has changed. A failure of one file comes with the other files' data.
func (r *Reader) Read(ctx context.Context) (*polldata.Files, *snapshot.Failure) {
	if r.relay == "" {
		if _, err := os.Stat(r.root); err != nil && !errors.Is(err, fs.ErrPermission) {
			return nil, input.PathFailure(r.root, input.KubeletRootFlag, err)
		}
	}
	from, failure := r.relay.Open(ctx, relay.State)
	if failure != nil {
		return nil, failure
	}
	defer from.Close()
	roles := map[string]polldata.Role{
		allocatedFile: polldata.AllocatedFile, oldAllocatedFile: polldata.AllocatedFile, actuatedFile: polldata.ActuatedFile,
		cpuFile: polldata.CPUFile, memoryFile: polldata.MemoryFile, claimsFile: polldata.DRAFile,
	}
	var files polldata.Files
	var failures [polldata.Roles]*snapshot.Failure
	for _, name := range relay.StateFiles() {
		role := roles[name]
		// A newer kubelet leaves the old file behind, so that comes last and counts only where the new one is absent.
		if name == oldAllocatedFile && files[role].State != snapshot.CheckpointAbsent {
			break
		}
		file, failure := r.read(from, name)
		if file == nil {
			return nil, failure
		}
		if files[role] == nil || file.State != snapshot.CheckpointAbsent {
			files[role] = file
			failures[role] = failure
		}
	}
	if r.last == nil || *r.last != files {
		r.last = &files
	}
	return r.last, cmp.Or(failures[:]...)
}

// read gives no contents if the relay has failed, as nothing is then known of the file.
func (r *Reader) read(from input.Files, name string) (*snapshot.CheckpointContents, *snapshot.Failure) {
	path := filepath.Join(r.root, name)
	if r.cache[name] == nil {
		r.cache[name] = &fileCache{}
	}
	cache := r.cache[name]
	defer r.releaseLargeBuffer()
	_, err := from.Next(&r.buffer, path, relay.MaxSize)
	if err == nil {
		cache.update(name, r.buffer.Bytes())
		return cache.contents, contentFailure(path, cache.contents)
	}
	if failure, ofRelay := errors.AsType[*snapshot.Failure](err); ofRelay {
		return nil, failure
	}
	status := snapshot.Checkpoint{File: name, State: snapshot.CheckpointUnreadable, Problem: input.Cause(err).Error()}
	failure := input.PathFailure(path, input.KubeletRootFlag, err)
	switch failure.Reason {
	case snapshot.ReasonAbsent:
		status, failure = snapshot.Checkpoint{File: name, State: snapshot.CheckpointAbsent}, nil
	case snapshot.ReasonDenied:
		status.State = snapshot.CheckpointDenied
	case snapshot.ReasonTooLarge:
		status.State = snapshot.CheckpointUnsupported
	default:
		failure.Remedy = "check the node's disk and that this is a regular file; nothing shows that its contents are damaged"
	}
	if cache.contents == nil || cache.contents.Checkpoint != status {
		*cache = fileCache{contents: &snapshot.CheckpointContents{Checkpoint: status}}
	}
	return cache.contents, failure
}

// fileCache keeps the last version of one file, so that the next costs only its changed pods.
type fileCache struct {
	hash     maphash.Hash
	sum      uint64
	contents *snapshot.CheckpointContents
	// document is the buffer for the text that the file wraps.
	document []byte
	// pods is by a hash of each one's UID and bytes.
	pods map[uint64]*snapshot.CheckpointEntry
}

func (c *fileCache) sumOf(uid string, data []byte) uint64 {
	c.hash.Reset()
	_, _ = c.hash.WriteString(uid)
	_, _ = c.hash.Write(data)
	return c.hash.Sum64()
}

// update hashes the bytes, because a file that is replaced quickly can keep its inode number, size and time.
func (c *fileCache) update(name string, data []byte) {
	sum := c.sumOf("", data)
	if c.contents != nil && c.sum == sum {
		return
	}
	c.sum = sum
	c.contents = decode(name, data, c)
	if c.contents.State.HasData() && !fitsName(c.contents) {
		status := snapshot.Checkpoint{File: name, State: snapshot.CheckpointUnsupported, Problem: "it has the layout of another state file"}
		c.contents = &snapshot.CheckpointContents{Checkpoint: status}
	}
}

func (r *Reader) releaseLargeBuffer() {
	if r.buffer.Cap() > maxKeptBuffer {
		r.buffer = bytes.Buffer{}
	}
}

func fitsName(file *snapshot.CheckpointContents) bool {
	return (file.Layout == cpuLayout) == (file.File == cpuFile) && (file.Layout == memoryLayout) == (file.File == memoryFile) &&
		(file.Layout == claimsLayout) == (file.File == claimsFile) && file.Layout != devicesLayout
}

func contentFailure(path string, file *snapshot.CheckpointContents) *snapshot.Failure {
	reason := snapshot.ReasonInvalid
	var remedy string
	switch {
	case file.Problem == errBudget.Error():
		reason = snapshot.ReasonTooLarge
		remedy = "look for entries of pods that have gone, or for something other than the kubelet that writes it; or pass --no-source.checkpoints"
	case file.State == snapshot.CheckpointCorrupt:
		remedy = "the kubelet will not start with it: drain the node and remove the file before the kubelet next restarts"
	case file.State == snapshot.CheckpointUnsupported:
		remedy = "upgrade the exporter, or pass --no-source.checkpoints"
	case strings.HasPrefix(file.Problem, sizes.ErrQuantityRange.Error()):
		remedy = "correct that pod's resources"
	default:
		return nil
	}
	return &snapshot.Failure{Reason: reason, Message: path + ": " + file.Problem, Remedy: remedy}
}
