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

// fileHistory follows config.yaml from poll to poll. It replaces its maps and never changes them, as polls share them.
type fileHistory struct {
	polldata.ConfigFile
	// sum is that of the version that was last decoded, and zero after a read that failed.
	sum [sha256.Size]byte
}

// startTakes bounds the time from a kubelet's read of its configuration until it makes its socket.
const startTakes = time.Minute

// record keeps the last good settings through a version that cannot be read, such as a half-written one.
func (h *fileHistory) record(data []byte, modified, kubeletStart, now time.Time) {
	if sum := sha256.Sum256(data); sum != h.sum {
		h.sum = sum
		h.recordVersion(data, modified, now)
	}
	if kubeletStart.IsZero() || kubeletStart.Equal(h.KubeletStart) {
		return
	}
	if h.Problem != "" {
		h.IsUnused = h.Undecodable != "" && h.UndecodableSince.Before(kubeletStart.Add(-startTakes))
		return
	}
	h.KubeletStart = kubeletStart
	h.EverSet = h.Settings
	h.AtStart = nil
	if !modified.After(kubeletStart) {
		h.AtStart = h.Settings
	}
}

// recordError keeps what is known of the file, unless that has gone.
func (h *fileHistory) recordError(err error) {
	h.sum = [sha256.Size]byte{}
	switch {
	case errors.As(err, new(*snapshot.Failure)):
		h.Problem = "the relay does not offer it"
	case errors.Is(err, fs.ErrNotExist):
		h.Problem = "the kubelet's root has no such file"
		h.Settings = nil
		h.Undecodable = ""
	default:
		h.Problem = input.Cause(err).Error()
	}
}

func (h *fileHistory) recordVersion(data []byte, modified, now time.Time) {
	// A copy can keep an old time, so the file's own counts only for an edit that the exporter did not see.
	editedAt := now
	if h.EverSet == nil && modified.Before(now) {
		editedAt = modified
	}
	settings, err := decodeFile(data)
	if err != nil {
		h.recordUndecodable(err, editedAt)
		return
	}
	h.Problem = ""
	h.Undecodable = ""
	h.IsUnused = false
	if h.Settings != nil && maps.Equal(settings, h.Settings) {
		return
	}
	everSet := maps.Clone(settings)
	maps.Copy(everSet, h.EverSet)
	h.Settings = settings
	h.EverSet = everSet
	h.EditedAt = editedAt
}

func (h *fileHistory) recordUndecodable(err error, editedAt time.Time) {
	h.Problem = err.Error()
	if errors.Is(err, errPastLimit) { // the kubelet has no such limit
		h.Undecodable = ""
		return
	}
	if h.Undecodable == "" {
		h.UndecodableSince = editedAt
	}
	h.Undecodable = h.Problem
}
