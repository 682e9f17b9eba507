package faults

import (
	"fmt"
	"io"
	"net"
	"strings"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"

	"github.com/podresources/podresources-exporter/test/harness"
)

func TestAListOfManyLargePodsIsNeverWholeInMemory(t *testing.T) {
	t.Parallel()
	node := startScene(t)
	const pods, podBytes = 1500, 50_000
	annotations := map[string]string{"note": strings.Repeat("x", podBytes)}
	for i := range pods {
		name := fmt.Sprint("job-", i)
		node.SendPod(&corev1.Pod{
			ObjectMeta: metav1.ObjectMeta{Namespace: "batch", Name: name, UID: types.UID(name), Annotations: annotations},
			Spec:       corev1.PodSpec{NodeName: node.Name()}, Status: corev1.PodStatus{Phase: corev1.PodFailed, Reason: "Evicted"},
		})
	}
	exporter := harness.Start(t, node, "--poll.timeout="+harness.Patience.String())
	exporter.WaitFor(t, 1, "podresources_pod_resize_state", "pod=web", "state=deferred")
	if peak, err := exporter.Memory("VmHWM"); err == nil && peak > pods*podBytes {
		t.Errorf("the peak is %d MiB, which is more than the list", peak>>20)
	}
}

func TestIdleConnectionsAreClosedOldestFirstAndStarveNoProbe(t *testing.T) {
	t.Parallel()
	exporter := harness.Start(t, nil)
	var held []net.Conn
	for range 400 {
		conn, err := new(net.Dialer).DialContext(t.Context(), "tcp", exporter.Address)
		harness.Must(t, err)
		t.Cleanup(func() { _ = conn.Close() })
		_, err = io.WriteString(conn, "GET /healthz HTTP/1.1\r\nHost: exporter\r\n\r\n")
		harness.Must(t, err)
		_, err = conn.Read(make([]byte, 1024))
		harness.Must(t, err)
		held = append(held, conn)
	}
	exporter.Get(t, "/healthz")
	harness.Must(t, held[0].SetReadDeadline(time.Now().Add(harness.Patience)))
	if _, err := io.ReadAll(held[0]); err != nil {
		t.Errorf("the oldest connection is still open: %v", err)
	}
}
