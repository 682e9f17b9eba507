package kubeletconfig

import (
	"crypto/sha256"
	"errors"
	"io/fs"
	"maps"
	"time"

	"github.com/podresources/podresources-exporter/collector/internal/polldata"
	"github.com/podresources/podresources-exporter/collector/internal/source/input"
	"github.com/podresources/podresources-exporter/collector/snapshot"
)

// fileRead is one attempt to read config.yaml.
type fileRead struct {
	data     []byte
	modified time.Time
	err      error
}

// fileHistory follows config.yaml from poll to poll. It replaces its maps and never changes them, as polls share them.
type fileHistory struct {
	polldata.ConfigFile
	// sum is that of the version that was last decoded, and zero after a read that failed.
	sum [sha256.Size]byte
	// kubeletStart is the start that AtStart and EverSet count from.
	kubeletStart time.Time
}

// record keeps the last good settings through a version that cannot be read, such as a half-written one.
func (h *fileHistory) record(read fileRead, kubeletStart, now time.Time) {
	if read.err != nil {
		h.recordError(read.err)
		return
	}
	if sum := sha256.Sum256(read.data); sum != h.sum {
		h.sum = sum
		h.recordVersion(read, now)
	}
	if !h.Invalid && !kubeletStart.IsZero() && !kubeletStart.Equal(h.kubeletStart) {
		h.kubeletStart, h.AtStart, h.EverSet = kubeletStart, nil, h.Settings
		if !read.modified.After(kubeletStart) {
			h.AtStart = h.Settings
		}
	}
}

func (h *fileHistory) recordError(err error) {
	h.sum, h.Invalid = [sha256.Size]byte{}, false
	switch {
	case errors.As(err, new(*snapshot.Failure)):
		h.Problem = "the relay does not offer it"
	case errors.Is(err, fs.ErrNotExist):
		h.Settings, h.Problem = nil, "the kubelet's root has no such file"
	default:
		h.Problem = input.Cause(err).Error()
	}
}

func (h *fileHistory) recordVersion(read fileRead, now time.Time) {
	settings, err := decodeFile(read.data)
	if h.Problem, h.Invalid = "", err != nil; h.Invalid {
		h.Problem = err.Error()
		return
	}
	if h.Settings != nil && maps.Equal(settings, h.Settings) {
		return
	}
	// A copy can keep an old time, so the file's own counts only for an edit that the exporter did not see.
	if h.EditedAt = now; h.EverSet == nil && read.modified.Before(now) {
		h.EditedAt = read.modified
	}
	everSet := maps.Clone(settings)
	maps.Copy(everSet, h.EverSet)
	h.Settings, h.EverSet = settings, everSet
}
