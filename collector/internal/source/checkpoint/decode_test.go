package checkpoint

import (
	"bytes"
	"encoding/json"
	"path"
	"reflect"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"golang.org/x/text/encoding/unicode"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/podresources/podresources-exporter/collector/internal/polldata"
	"github.com/podresources/podresources-exporter/collector/snapshot"
	"github.com/podresources/podresources-exporter/internal/simnode"
	"github.com/podresources/podresources-exporter/test/harness"
	"github.com/podresources/podresources-exporter/test/harness/recording"
)

const secret = "hunter2-do-not-export"

func asJSON(t testing.TB, value any) string {
	t.Helper()
	encoded, err := json.Marshal(value)
	harness.Must(t, err)
	return string(encoded)
}

func sealed(data string) string { return string(simnode.SealCheckpoint(data)) }

// recordedFiles returns every state file of every recording, by "release/step/name".
func recordedFiles(t testing.TB) map[string][]byte {
	t.Helper()
	steps, err := recording.All()
	harness.Must(t, err)
	files := map[string][]byte{}
	for _, step := range steps {
		for name, content := range step.Files {
			if IsStateFile(path.Base(name)) {
				files[step.String()+"/"+path.Base(name)] = content
			}
		}
	}
	return files
}

// podListBytes is encoded by the code that the kubelet uses.
func podListBytes(t testing.TB) []byte {
	t.Helper()
	list := func(cpu, memory string) corev1.ResourceList {
		return corev1.ResourceList{"cpu": resource.MustParse(cpu), "memory": resource.MustParse(memory)}
	}
	emptyDir := func(name string, medium corev1.StorageMedium) corev1.Volume {
		return corev1.Volume{Name: name, VolumeSource: corev1.VolumeSource{EmptyDir: &corev1.EmptyDirVolumeSource{Medium: medium, SizeLimit: new(resource.MustParse("1Ki"))}}}
	}
	encoded, err := (&corev1.PodList{Items: []corev1.Pod{{
		ObjectMeta: metav1.ObjectMeta{UID: "u1", Namespace: "shop", Name: "web"},
		Spec: corev1.PodSpec{
			Resources:      &corev1.ResourceRequirements{Limits: list("2", "4Ki")},
			InitContainers: []corev1.Container{{Name: "proxy"}},
			Containers: []corev1.Container{{
				Name: "app", Args: []string{secret}, Env: []corev1.EnvVar{{Name: "PASSWORD", Value: secret}},
				Resources: corev1.ResourceRequirements{Requests: list("250m", "1Ki"), Limits: list("1", "2Ki")},
			}},
			Volumes: []corev1.Volume{emptyDir("cache", corev1.StorageMediumMemory), emptyDir("disk", "")},
		},
	}}}).Marshal()
	harness.Must(t, err)
	return encoded
}

func versioned(t testing.TB, version string, podList []byte) string {
	t.Helper()
	return `{"version":"` + version + `",` + sealed(asJSON(t, map[string]any{"podList": podList}))[1:]
}

func TestEachLayoutIsToldByItsContent(t *testing.T) {
	const unset = snapshot.Unset
	type entries = []snapshot.CheckpointEntry
	none := snapshot.Size{unset, unset, unset, unset}
	upstream := entries{{UID: "pod1", Containers: entries{{Name: "container1", Size: snapshot.Size{1024000, unset, 1024, unset}}}}}
	for _, test := range []struct {
		file, layout string
		state        snapshot.CheckpointState
		want         entries
	}{{
		`{"allocationEntries":{"u1":{"app":{"cpu":"100m"},"bare":null}},"resizeStatusEntries":{"u1":"Deferred"},"checksum":1}`,
		"1.27-1.31", snapshot.CheckpointUnverified,
		entries{{UID: "u1", ResizeStatus: "Deferred", Containers: entries{{Name: "app", Size: snapshot.Size{100, 0, unset, 0}}, {Name: "bare", Size: snapshot.Size{unset, 0, unset, 0}}}}},
	}, {
		// This checksum and the next are those of the kubelet's own tests.
		`{"data":"{\"allocationEntries\":{\"pod1\":{\"container1\":{\"requests\":{\"cpu\":\"1Ki\",\"memory\":\"1Ki\"}}}}}","checksum":1555601526}`,
		"1.32", snapshot.CheckpointOK, upstream,
	}, {
		`{"data":"{\"entries\":{\"pod1\":{\"ContainerResources\":{\"container1\":{\"requests\":{\"cpu\":\"1Ki\",\"memory\":\"1Ki\"}}}}}}","checksum":1178570812}`,
		"1.33-1.37", snapshot.CheckpointOK, upstream,
	}, {
		sealed(`{"entries":{"u1":{"ContainerResources":{"app":{"requests":{"cpu":"0"},"limits":{"memory":"0"}}},"PodLevelResources":{"limits":{"memory":"0.1Gi"}},"EmptyDirVolumeLimits":{"cache":"1Ki"}}}}`),
		"1.33-1.37", snapshot.CheckpointOK,
		entries{{UID: "u1", Size: snapshot.Size{unset, unset, unset, 107374183}, Containers: entries{{Name: "app", Size: none}}, Volumes: entries{{Name: "cache", Size: snapshot.Size{3: 1024}}}}},
	}, {
		sealed(`{}`), "1.32-1.37", snapshot.CheckpointOK, nil,
	}, {
		versioned(t, "v2", podListBytes(t)), "1.38", snapshot.CheckpointOK,
		entries{{
			UID: "u1", Namespace: "shop", Name: "web", Size: snapshot.Size{unset, 2000, unset, 4096},
			Containers: entries{{Name: "app", Size: snapshot.Size{250, 1000, 1024, 2048}}, {Name: "proxy", Size: none}},
			Volumes:    entries{{Name: "cache", Size: snapshot.Size{3: 1024}}},
		}},
	}, {
		`{"policyName":"none","defaultCpuSet":"1-3","entries":{"pod":{"container1":"4-6","container2":"1-3"}},"checksum":3610638499}`,
		cpuLayout, snapshot.CheckpointOK,
		entries{{UID: "pod", Containers: entries{{Name: "container1", CPUs: snapshot.NewIDSet(4, 5, 6)}, {Name: "container2", CPUs: snapshot.NewIDSet(1, 2, 3)}}}},
	}, {
		`{"policyName":"None","machineState":{},"checksum":4236770233}`, memoryLayout, snapshot.CheckpointOK, nil,
	}} {
		got := decodeAfresh("any name", []byte(test.file))
		if got.Layout != test.layout || got.State != test.state {
			t.Errorf("%s is %+v, want the layout %s and the state %s", test.file, got.Checkpoint, test.layout, test.state)
		}
		if diff := cmp.Diff(asJSON(t, test.want), asJSON(t, got.Pods)); diff != "" {
			t.Errorf("%s (-want +got):\n%s", test.file, diff)
		}
	}
}

func TestAFileThatCannotBeBelievedGivesNoDataAndQuotesNothing(t *testing.T) {
	intact := versioned(t, "v2", podListBytes(t))
	for name, test := range map[string]struct {
		file string
		want snapshot.CheckpointState
	}{
		"empty":                   {"", snapshot.CheckpointCorrupt},
		"null":                    {"null", snapshot.CheckpointCorrupt},
		"text":                    {secret, snapshot.CheckpointCorrupt},
		"cut short":               {intact[:len(intact)-9], snapshot.CheckpointCorrupt},
		"altered":                 {strings.Replace(sealed(`{"entries":{"u1":{"ContainerResources":{"app":{"limits":{"cpu":"1"}}}}}}`), "app", secret, 1), snapshot.CheckpointCorrupt},
		"a checksum that is text": {`{"data":"{}","checksum":"` + secret + `"}`, snapshot.CheckpointCorrupt},
		"a quantity that is text": {sealed(`{"entries":{"u1":{"ContainerResources":{"app":{"limits":{"cpu":"hunter2"}}}}}}`), snapshot.CheckpointCorrupt},
		"a pod list cut short":    {versioned(t, "v2", podListBytes(t)[:100]), snapshot.CheckpointCorrupt},
		"a cpuset that is text":   {`{"policyName":"static","defaultCpuSet":"` + secret + `","checksum":0}`, snapshot.CheckpointCorrupt},
		"a later version":         {versioned(t, "v3", podListBytes(t)), snapshot.CheckpointUnsupported},
		"v2 with no pod list":     {`{"version":"v2",` + sealed(`{"entries":{}}`)[1:], snapshot.CheckpointUnsupported},
		"other keys":              {sealed(`{"` + secret + `":{}}`), snapshot.CheckpointUnsupported},
	} {
		got := decodeAfresh("file", []byte(test.file))
		if got.State != test.want || got.Problem == "" || got.Pods != nil || strings.Contains(asJSON(t, got), "hunter2") {
			t.Errorf("%s gave %s, want %s with a problem in our own words and no data", name, asJSON(t, got), test.want)
		}
	}
}

func TestEveryRecordedFileVerifiesAlsoAsACopyByHand(t *testing.T) {
	for name, original := range recordedFiles(t) {
		want := decodeAfresh("file", original)
		if want.State != snapshot.CheckpointOK {
			t.Errorf("%s is %+v", name, want.Checkpoint)
		}
		var indented bytes.Buffer
		harness.Must(t, json.Indent(&indented, original, "", "  "))
		utf16, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().Bytes(original)
		harness.Must(t, err)
		for _, copied := range []string{string(original) + "\n", "\uFEFF" + strings.ReplaceAll(indented.String(), "\n", "\r\n") + "\r\n", string(utf16)} {
			if got := decodeAfresh("file", []byte(copied)); asJSON(t, got) != asJSON(t, want) {
				t.Errorf("a copy of %s that begins %.10q is %+v", name, copied, got.Checkpoint)
			}
		}
	}
}

// FuzzDecode also seals its input, since no mutation would get past a checksum.
func FuzzDecode(f *testing.F) {
	for name, file := range recordedFiles(f) {
		if strings.Contains(name, "1-steady") {
			var wrapped struct{ Data string }
			harness.Must(f, json.Unmarshal(file, &wrapped))
			f.Add(file)
			f.Add([]byte(wrapped.Data))
		}
	}
	f.Add(podListBytes(f))
	f.Fuzz(func(t *testing.T, data []byte) {
		asManager := strings.Replace(sealed(string(data)), `"checksum"`, `"dataChecksum"`, 1)[1:]
		for _, file := range []string{
			string(data), sealed(string(data)), versioned(t, "v2", data),
			`{"policyName":"","defaultCpuSet":"",` + asManager, `{"policyName":"","machineState":{},` + asManager,
		} {
			got := decodeAfresh("file", []byte(file))
			if !got.State.HasData() && (got.Pods != nil || got.SharedPool != nil || got.Problem == "") {
				t.Errorf("an unusable file gave %s", asJSON(t, got))
			}
			for _, pod := range got.Pods {
				if polldata.Entry(got, pod.UID) == nil {
					t.Errorf("pod %q cannot be looked up", pod.UID)
				}
				for _, entry := range append(pod.Containers, pod) {
					if min(entry.Size[0], entry.Size[1], entry.Size[2], entry.Size[3]) < snapshot.Unset {
						t.Errorf("got the size %v", entry.Size)
					}
				}
			}
		}
	})
}

func decodeAfresh(name string, data []byte) *snapshot.CheckpointContents {
	return decode(name, data, &fileCache{})
}

func TestRememberedPodsChangeNoResult(t *testing.T) {
	steps, err := recording.All()
	harness.Must(t, err)
	var cache fileCache
	for _, step := range steps {
		if data := step.Files["/var/lib/kubelet/"+allocatedFile]; !reflect.DeepEqual(decode(allocatedFile, data, &cache), decodeAfresh(allocatedFile, data)) {
			t.Errorf("%s decodes differently after the step before", step)
		}
	}
}
