package recording

import (
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"google.golang.org/protobuf/encoding/protojson"
	corev1 "k8s.io/api/core/v1"
	resourcev1 "k8s.io/api/resource/v1"
	podresourcesv1 "k8s.io/kubelet/pkg/apis/podresources/v1"

	"github.com/podresources/podresources-exporter/internal/simnode"
)

// Step is a node at one moment.
type Step struct {
	Release, Name string
	RecordedAt    time.Time
	List          *podresourcesv1.ListPodResourcesResponse
	Allocatable   *podresourcesv1.AllocatableResourcesResponse
	// Pods are the API server's. KubeletPods are the Pods API's, and nil for a release without it.
	Pods, KubeletPods []*corev1.Pod
	// Node and Slices are nil in the older recordings.
	Node   *corev1.Node
	Slices []*resourcev1.ResourceSlice
	// Verdict is the kubelet's on the pod that it was offered next, in a recording of admissions, or on the next resize.
	Verdict struct {
		Asks     map[string]string
		Admitted bool

		Pod             string
		Patch           json.RawMessage
		Resize, Message string
		Restarted       []string
	}
	// Config is the configuration that the kubelet ran with, as JSON, in a recording of resizes.
	Config string
	// Files is by path on the node, such as "/var/lib/kubelet/cpu_manager_state". A path that ends in "/" is a directory.
	Files map[string][]byte
}

// String returns "release/step".
func (s *Step) String() string { return s.Release + "/" + s.Name }

// Play makes node look as the recorded one did, name included: files change by rename, and pods by watch events.
// For a release without the Pods API, that socket serves the API server's pods.
func (s *Step) Play(node *simnode.Node) error {
	node.SetName(NodeName)
	node.SetNodeObject(s.Node)
	if s.Slices != nil {
		objects := make([]any, len(s.Slices))
		for i, slice := range s.Slices {
			objects[i] = slice
		}
		node.SetSlices("v1", objects...)
	}
	node.SetListReply(s.List)
	node.SetAllocatableReply(s.Allocatable)
	if err := node.SetFiles(s.Files); err != nil {
		return fmt.Errorf("playing %s: %w", s, err)
	}
	node.SetPodObjects(s.Pods, s.KubeletPods)
	return nil
}

// PlaceOn says that the offered devices of a resource are on one NUMA node.
func (s *Step) PlaceOn(numaNode int64, resource string) *Step {
	for _, devices := range s.Allocatable.GetDevices() {
		if devices.GetResourceName() == resource {
			devices.Topology = &podresourcesv1.TopologyInfo{Nodes: []*podresourcesv1.NUMANode{{ID: numaNode}}}
		}
	}
	return s
}

func newStep(release, name string, sections map[string]string) (*Step, error) {
	s := &Step{
		Release: release, Name: name, Files: map[string][]byte{},
		List: &podresourcesv1.ListPodResourcesResponse{}, Allocatable: &podresourcesv1.AllocatableResourcesResponse{},
	}
	for _, section := range slices.Sorted(maps.Keys(sections)) {
		if err := s.read(section, strings.TrimSuffix(sections[section], "\n")); err != nil {
			return nil, fmt.Errorf("%s: %w", section, err)
		}
	}
	return s, nil
}

func (s *Step) read(section, text string) (err error) {
	switch kind, rest, _ := strings.Cut(section, "/"); kind {
	case "recorded-at":
		s.RecordedAt, err = time.Parse(time.RFC3339, text)
	case "list.json":
		err = protojson.Unmarshal([]byte(text), s.List)
	case "allocatable.json":
		err = protojson.Unmarshal([]byte(text), s.Allocatable)
	case "pods":
		s.Pods, err = appendPod(s.Pods, text)
	case "pods-api":
		s.KubeletPods, err = appendPod(s.KubeletPods, text)
	case "node.json":
		err = json.Unmarshal([]byte(text), &s.Node)
	case "configz.json":
		s.Config = text
	case "verdict.json":
		err = json.Unmarshal([]byte(text), &s.Verdict)
	case "slices":
		s.Slices = append(s.Slices, &resourcev1.ResourceSlice{})
		err = json.Unmarshal([]byte(text), s.Slices[len(s.Slices)-1])
	case "root":
		s.addFiles("/"+rest, text)
	default:
		err = errors.New("unknown section")
	}
	return err
}

func appendPod(pods []*corev1.Pod, text string) ([]*corev1.Pod, error) {
	pod := &corev1.Pod{}
	return append(pods, pod), json.Unmarshal([]byte(text), pod)
}

func (s *Step) addFiles(path, text string) {
	if !strings.HasSuffix(path, "/") {
		s.Files[path] = []byte(text)
		return
	}
	s.Files[path] = nil
	for line := range strings.Lines(text) {
		file, content, _ := strings.Cut(line, ":")
		s.Files[path+file] = []byte(strings.TrimSpace(content) + "\n")
	}
}
