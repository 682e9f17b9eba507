package cgroup

import (
	"maps"
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"
	"time"

	"github.com/podresources/podresources-exporter/collector/internal/polldata"
	"github.com/podresources/podresources-exporter/collector/snapshot"
	"github.com/podresources/podresources-exporter/test/harness"
)

const uid = "12-34"

// running returns a started pod whose containers have these IDs.
func running(nodeUID string, runtimeIDs ...string) *polldata.Pod {
	pod := &polldata.Pod{NodeUID: nodeUID, Status: &snapshot.PodStatus{StartedAt: time.Unix(1, 0)}}
	for _, id := range runtimeIDs {
		pod.Containers = append(pod.Containers, polldata.Container{RuntimeID: id})
	}
	return pod
}

func only(pod *polldata.Pod) *polldata.Pods {
	return &polldata.Pods{ByNodeUID: map[string]*polldata.Pod{pod.NodeUID: pod}}
}

func write(t *testing.T, root string, files map[string]string) {
	t.Helper()
	for name, text := range files {
		path := filepath.Join(root, name)
		harness.Must(t, os.MkdirAll(filepath.Dir(path), 0o700))
		harness.Must(t, os.WriteFile(path, []byte(text+"\n"), 0o600))
	}
}

// filesOf returns a cgroup on CPUs 2-3. An empty quota or limit is none.
func filesOf(unified bool, path, quota, memory string) map[string]string {
	or := func(text, unlimited string) string { return map[bool]string{true: unlimited, false: text}[text == ""] }
	if unified {
		return map[string]string{
			"cgroup.controllers": "cpuset cpu memory", path + "/cpu.max": or(quota, "max") + " 100000",
			path + "/memory.max": or(memory, "max"), path + "/cpuset.cpus.effective": "2-3",
		}
	}
	return map[string]string{
		"cpu,cpuacct/" + path + "/cpu.cfs_quota_us": or(quota, "-1"), "cpu,cpuacct/" + path + "/cpu.cfs_period_us": "100000",
		"memory/" + path + "/memory.limit_in_bytes": or(memory, "9223372036854771712"), "cpuset/" + path + "/cpuset.effective_cpus": "2-3",
	}
}

func TestEveryDriverAndRuntime(t *testing.T) {
	const systemdPod = "kubepods.slice/kubepods-burstable.slice/kubepods-burstable-pod12_34.slice"
	for name, test := range map[string]struct{ pod, container string }{
		"containerd, cgroupfs": {"kubepods/besteffort/pod12-34", "abc"},
		"containerd, systemd":  {"kubepods.slice/kubepods-pod12_34.slice", "cri-containerd-abc.scope"},
		"CRI-O, cgroupfs":      {"kubepods/pod12-34", "crio-abc"},
		"CRI-O, systemd":       {systemdPod, "crio-abc.scope"},
		"crun":                 {systemdPod, "crio-abc.scope/container"},
		"a custom cgroupRoot":  {"kubelet.slice/kubelet-kubepods.slice/kubelet-kubepods-pod12_34.slice", "cri-containerd-abc.scope"},
	} {
		for _, unified := range []bool{true, false} {
			root, files := t.TempDir(), filesOf(unified, test.pod, "", "")
			scope, _, _ := strings.Cut(test.container, "/")
			maps.Copy(files, filesOf(unified, test.pod+"/"+scope, "", ""))
			maps.Copy(files, filesOf(unified, test.pod+"/crio-conmon-abc.scope", "1000", "1"))
			maps.Copy(files, filesOf(unified, test.pod+"/"+test.container, "50000", "4096"))
			write(t, root, files)

			reading, failure := NewReader(root, time.Minute).Read(time.Unix(1, 0), only(running(uid, "abc", "just-ended")), polldata.Focus{})
			if failure != nil || len(reading.ByID) != 2 {
				t.Fatalf("%s, v2 %t: got %v and the failure %v", name, unified, reading, failure)
			}
			pod, container := reading.ByID[uid], reading.ByID["abc"]
			if pod.Limits != (snapshot.Size{1: snapshot.Unset, 3: snapshot.Unset}) || container.Limits != (snapshot.Size{1: 500, 3: 4096}) || container.CPUs.String() != "2-3" {
				t.Errorf("%s, v2 %t: the pod has %v and the container %v", name, unified, pod, container)
			}
		}
	}
}

func TestAReadingChangesWithTheKernel(t *testing.T) {
	root, pods := t.TempDir(), only(running(uid, "abc"))
	write(t, root, filesOf(true, "kubepods/pod12-34", "", ""))
	write(t, root, filesOf(true, "kubepods/pod12-34/abc", "", "4096"))
	reader := NewReader(root, time.Minute)
	first, _ := reader.Read(time.Unix(1, 0), pods, polldata.Focus{})
	if again, _ := reader.Read(time.Unix(1, 0), pods, polldata.Focus{}); again != first {
		t.Error("unchanged cgroups were read as changed")
	}
	write(t, root, filesOf(true, "kubepods/pod12-34/abc", "", "8192"))
	if next, _ := reader.Read(time.Unix(1, 0), pods, polldata.Focus{Resizing: map[string]bool{uid: true}}); next.ByID["abc"].Limits[snapshot.MemoryLimit] != 8192 || first.ByID["abc"].Limits[snapshot.MemoryLimit] != 4096 {
		t.Errorf("got %v and then %v, want 4096 and then 8192", first.ByID["abc"], next.ByID["abc"])
	}
	harness.Must(t, os.RemoveAll(filepath.Join(root, "kubepods/pod12-34/abc")))
	if last, failure := reader.Read(time.Unix(241, 0), pods, polldata.Focus{}); failure != nil || last.ByID["abc"].Cgroup != nil {
		t.Errorf("a container that ended gave %v and the failure %v", last, failure)
	}
}

func TestAContainersOwnCgroupIsNotTakenForTheNodes(t *testing.T) {
	root := t.TempDir()
	write(t, root, filesOf(true, ".", "", ""))
	if _, failure := NewReader(root, time.Minute).Read(time.Unix(1, 0), nil, polldata.Focus{}); failure == nil || failure.Reason != snapshot.ReasonAbsent || !strings.Contains(failure.Remedy, "--path.cgroupfs") {
		t.Errorf("got the failure %v, want one that names the flag", failure)
	}
}

func FuzzLimits(f *testing.F) {
	for _, text := range []string{"max 100000", "50000 100000", "1000 5000", "-1", "0", "9223372036854771712"} {
		f.Add([]byte(text))
	}
	f.Fuzz(func(t *testing.T, text []byte) {
		for _, parse := range []func([]byte) (snapshot.Amount, error){parseCPUMax, parseMemoryLimit} {
			if limit, err := parse(text); limit < snapshot.Unset || (err != nil && limit != snapshot.Unknown) {
				t.Errorf("got %d and the error %v", limit, err)
			}
		}
	})
}

func FuzzPaths(f *testing.F) {
	for _, name := range []string{"pod12-34", "kubepods-burstable-pod12_34.slice", "cri-containerd-abc.scope", "crio-conmon-abc"} {
		f.Add(name)
	}
	f.Fuzz(func(t *testing.T, name string) {
		if uid, isPod := podUID(name); isPod && (uid == "" || !strings.Contains(strings.ReplaceAll(name, "_", "-"), strings.ReplaceAll("pod"+uid, "_", "-"))) {
			t.Errorf("got the UID %q", uid)
		}
		if id, isContainer := containerID(name); isContainer && (id == "" || !strings.Contains(name, id)) {
			t.Errorf("got the ID %q", id)
		}
	})
}

func TestAQuietPodIsReadByTheClock(t *testing.T) {
	root, pods := t.TempDir(), only(running(uid))
	write(t, root, filesOf(true, "kubepods/pod12-34", "", "4096"))
	reader := NewReader(root, 15*time.Second)
	first, _ := reader.Read(time.Unix(100, 0), pods, polldata.Focus{})
	write(t, root, filesOf(true, "kubepods/pod12-34", "", "8192"))
	for second := range int64(61) {
		if read, _ := reader.Read(time.Unix(100+second, 0), pods, polldata.Focus{}); (read != first) != (second >= 54) {
			t.Fatalf("at %ds, got %v", second, read.ByID[uid])
		}
	}
}

func TestAQuietPodIsReadAtOnceForAReason(t *testing.T) {
	pod := running(uid)
	for name, test := range map[string]struct {
		pod   *polldata.Pod
		focus polldata.Focus
		want  snapshot.Amount
	}{
		"no reason":           {pod: pod, want: 4096},
		"the pod has changed": {pod: running(uid), want: 8192},
		"a resize is open":    {pod: pod, focus: polldata.Focus{Resizing: map[string]bool{uid: true}}, want: 8192},
		"drift is suspected":  {pod: pod, focus: polldata.Focus{Drifting: map[string]bool{uid: true}}, want: 8192},
	} {
		root := t.TempDir()
		write(t, root, filesOf(true, "kubepods/pod12-34", "", "4096"))
		reader := NewReader(root, time.Minute)
		if _, failure := reader.Read(time.Unix(1, 0), only(pod), polldata.Focus{}); failure != nil {
			t.Fatal(failure)
		}
		write(t, root, filesOf(true, "kubepods/pod12-34", "", "8192"))
		read, _ := reader.Read(time.Unix(2, 0), only(test.pod), test.focus)
		if got := read.ByID[uid].Limits[snapshot.MemoryLimit]; got != test.want {
			t.Errorf("%s: got %d, want %d", name, got, test.want)
		}
	}
}

func TestAnOldReaderAgreesWithANewOne(t *testing.T) {
	const pod, container = "kubepods/pod12-34", "kubepods/pod12-34/abc"
	const movedPod = "kubepods.slice/kubepods-pod12_34.slice"
	moved := filesOf(true, movedPod, "", "8192")
	maps.Copy(moved, filesOf(true, movedPod+"/cri-containerd-def.scope", "", "8192"))
	for name, test := range map[string]struct {
		files     map[string]string
		runtimeID string
	}{
		"memory nodes are written": {map[string]string{container + "/cpuset.mems.effective": "0-1"}, "abc"},
		"memory.high is written":   {map[string]string{container + "/memory.high": "4096"}, "abc"},
		"a process joins":          {map[string]string{container + "/cgroup.procs": "7"}, "abc"},
		"a CPU goes offline":       {map[string]string{"kubepods/cpuset.cpus.effective": "0-2"}, "abc"},
		"the driver changes":       {moved, "def"},
	} {
		root := t.TempDir()
		write(t, root, filesOf(true, pod, "", ""))
		write(t, root, filesOf(true, container, "", ""))
		write(t, root, map[string]string{container + "/cgroup.procs": "", container + "/cpuset.mems.effective": "0"})
		old := NewReader(root, time.Second)
		pods := only(running(uid, "abc"))
		before, _ := old.Read(time.Unix(1, 0), pods, polldata.Focus{})
		write(t, root, test.files)

		later := time.Unix(1+quietIntervals, 0)
		if test.runtimeID != "abc" {
			pods = only(running(uid, test.runtimeID))
		}
		got, _ := old.Read(later, pods, polldata.Focus{})
		want, _ := NewReader(root, time.Second).Read(later, pods, polldata.Focus{})
		if got == before || !reflect.DeepEqual(got, want) {
			t.Errorf("%s: got %+v, want %+v", name, got.ByID[test.runtimeID].Cgroup, want.ByID[test.runtimeID].Cgroup)
		}
	}
}

func TestWhatMemoryIsInUse(t *testing.T) {
	const pod, mebibyte = "kubepods/pod12-34", 1 << 20
	for unified, files := range map[bool]map[string]string{
		true:  {pod + "/memory.current": "10485000", pod + "/memory.peak": "20971520", pod + "/memory.stat": "anon 1048576\nfile 8388608\nshmem 2097152"},
		false: {"memory/" + pod + "/memory.usage_in_bytes": "10485000", "memory/" + pod + "/memory.max_usage_in_bytes": "20971520", "memory/" + pod + "/memory.stat": "rss 0\ntotal_cache 8388608\ntotal_rss 1048576\ntotal_shmem 2097152"},
	} {
		root := t.TempDir()
		write(t, root, filesOf(unified, pod, "", "4096"))
		write(t, root, files)
		heldBack := running(uid)
		heldBack.Status.Reported = []snapshot.ResizeState{{Cause: snapshot.CauseMemoryInUse}}
		read, _ := NewReader(root, time.Minute).Read(time.Unix(1, 0), only(heldBack), polldata.Focus{})
		want := snapshot.MemoryUse{Total: 10 * mebibyte, Anonymous: mebibyte, Shared: 2 * mebibyte, Cache: 6 * mebibyte, Peak: 20 * mebibyte}
		if got := read.ByID[uid].Memory; got == nil || *got != want {
			t.Errorf("v2 %t: got %+v", unified, got)
		}
	}
}
