package recording

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"math"
	"os"
	"path/filepath"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/watch"

	"github.com/podresources/podresources-exporter/internal/simnode"
)

// Event is one event of a watch on the node's pods.
type Event struct {
	// At is when it arrived.
	At   time.Time
	Type watch.EventType
	Pod  *corev1.Pod
}

// Events returns every pod event of a release's run, in order. A release that was recorded without a watch has none.
func Events(release string) ([]Event, error) {
	dir, err := directory(release)
	if err != nil {
		return nil, err
	}
	lines, err := os.ReadFile(filepath.Join(dir, "watch.jsonl"))
	if errors.Is(err, fs.ErrNotExist) {
		_, err = os.Stat(dir)
	}
	if err != nil {
		return nil, err
	}
	var events []Event
	for line := range bytes.Lines(lines) {
		var event struct {
			At     float64         `json:"at"`
			Type   watch.EventType `json:"type"`
			Object *corev1.Pod     `json:"object"`
		}
		if err := json.Unmarshal(line, &event); err != nil {
			return nil, fmt.Errorf("recording %s, event %d: %w", release, len(events)+1, err)
		}
		events = append(events, Event{time.UnixMicro(int64(math.Round(event.At * 1e6))).UTC(), event.Type, event.Object})
	}
	return events, nil
}

// Play sends the event to node's watchers, and changes nothing else but its name.
func (e Event) Play(node *simnode.Node) {
	node.SetName(NodeName)
	node.SendPod(e.Pod)
	if e.Type == watch.Deleted {
		node.DeletePodObject(e.Pod.Namespace + "/" + e.Pod.Name)
	}
}
