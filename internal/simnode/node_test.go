package simnode

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"go.uber.org/goleak"
	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/credentials/insecure"
	"google.golang.org/grpc/status"
	corev1 "k8s.io/api/core/v1"
	podresourcesv1 "k8s.io/kubelet/pkg/apis/podresources/v1"
	podsv1alpha1 "k8s.io/kubelet/pkg/apis/pods/v1alpha1"
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func startNode(t *testing.T) *Node {
	t.Helper()
	dir, err := TempDir()
	must(t, err)
	t.Cleanup(func() { must(t, os.RemoveAll(dir)) })
	node, err := Start(dir)
	must(t, err)
	t.Cleanup(func() { must(t, node.Close()) })
	return node
}

func dial(t *testing.T, socket string) *grpc.ClientConn {
	t.Helper()
	conn, err := grpc.NewClient("unix://"+socket, grpc.WithTransportCredentials(insecure.NewCredentials()))
	must(t, err)
	t.Cleanup(func() { must(t, conn.Close()) })
	return conn
}

func list(t *testing.T, node *Node) (*podresourcesv1.ListPodResourcesResponse, error) {
	t.Helper()
	return podresourcesv1.NewPodResourcesListerClient(dial(t, node.Path(PodResourcesSocket))).List(t.Context(), &podresourcesv1.ListPodResourcesRequest{})
}

func webPod() Pod {
	return Pod{Namespace: "shop", Name: "web", Containers: []Container{{Name: "app", Size: burstable(250, 64*MiB)}}}
}

func TestStartRefusesADirectoryTooDeepForASocket(t *testing.T) {
	if _, err := Start(filepath.Join(t.TempDir(), strings.Repeat("x", 80))); err == nil || !strings.Contains(err.Error(), "shorter") {
		t.Errorf("got %v, want advice to use a shorter directory", err)
	}
}

func TestListChangesOrderFromCallToCall(t *testing.T) {
	node := startNode(t)
	pod := webPod()
	pod.Containers[0].CPUs = CPURange(2, 31)
	must(t, node.PutPod(pod))
	orders := map[string]bool{}
	for range 3 {
		reply, err := list(t, node)
		must(t, err)
		orders[fmt.Sprint(reply.GetPodResources()[0].GetContainers()[0].GetCpuIds())] = true
	}
	if len(orders) != 3 || node.Calls().List != 3 {
		t.Errorf("%d counted calls gave the orders %v, want 3 of each", node.Calls().List, orders)
	}
}

func TestKubeletFaults(t *testing.T) {
	node := startNode(t)
	for _, step := range []struct {
		name string
		do   func() error
		want codes.Code
	}{
		{"throttled", func() error { node.SetFault(Throttle, List); return nil }, codes.ResourceExhausted},
		{"mended", func() error { node.SetFault(nil, List); return nil }, codes.OK},
		{"crashed", func() error { node.CrashKubelet(); return nil }, codes.Unavailable},
		{"started over its old socket", node.StartKubelet, codes.OK},
		{"replaced", node.StartKubelet, codes.OK},
		{"answering no message", func() error { node.SetListBytes([]byte{0x0a, 0x7f}); return nil }, codes.Internal},
		{"stopped", node.StopKubelet, codes.Unavailable},
	} {
		must(t, step.do())
		if _, err := list(t, node); status.Code(err) != step.want {
			t.Errorf("%s: got %v, want %v", step.name, err, step.want)
		}
	}
}

func TestAResizeReachesEachStageInTurn(t *testing.T) {
	node := startNode(t)
	must(t, node.PutPod(webPod()))
	has := func(file, text string) bool {
		content, err := os.ReadFile(node.Path(file))
		must(t, err)
		return strings.Contains(string(content), text)
	}
	for _, step := range []struct {
		do   func() error
		want string
	}{
		{func() error { return node.AskResize("shop/web", "app", burstable(700, 64*MiB)) }, "700m false false false 250m Initialized/"},
		{func() error { return node.DeferResize("shop/web", "full") }, "700m false false false 250m PodResizePending/Deferred"},
		{func() error { return node.AdmitResize("shop/web") }, "700m true false false 250m PodResizeInProgress/"},
		{func() error { return node.FailResize("shop/web", "busy") }, "700m true false false 250m PodResizeInProgress/Error"},
		{func() error { return node.ApplyResize("shop/web") }, "700m true true true 700m Initialized/"},
	} {
		must(t, step.do())
		pod := node.PodObject("shop/web")
		got := fmt.Sprintf("%s %t %t %t %s %s/%s",
			pod.Spec.Containers[0].Resources.Requests.Cpu(),
			has(AllocatedCheckpoint, "700m"), has(ActuatedCheckpoint, "700m"),
			has(node.pods["shop/web"].cgroupDir("app")+"/cpu.max", "140000 100000"),
			pod.Status.ContainerStatuses[0].Resources.Requests.Cpu(),
			pod.Status.Conditions[0].Type, pod.Status.Conditions[0].Reason)
		if got != step.want {
			t.Errorf("spec, allocated, actuated, cgroup, status and condition are %q, want %q", got, step.want)
		}
	}
}

func TestPodsAPIShowsAStaticPodByItsNodeUID(t *testing.T) {
	node := startNode(t)
	pod := webPod()
	pod.Static = true
	must(t, node.PutPod(pod))
	nodeUID := node.PodObject("shop/web").Annotations[corev1.MirrorPodAnnotationKey]

	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	stream, err := podsv1alpha1.NewPodsClient(dial(t, node.Path(PodsSocket))).WatchPods(ctx, &podsv1alpha1.WatchPodsRequest{})
	must(t, err)
	expect := func(want string) {
		t.Helper()
		event, err := stream.Recv()
		must(t, err)
		var got corev1.Pod
		must(t, got.Unmarshal(event.GetPod()))
		if got := fmt.Sprint(event.GetType(), " ", got.UID); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
	expect("ADDED " + nodeUID)
	expect("INITIAL_SYNC_COMPLETE ")
	must(t, node.FinishPod("shop/web"))
	expect("DELETED " + nodeUID)
}
