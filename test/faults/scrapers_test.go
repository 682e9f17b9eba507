package faults

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"sync"
	"testing"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/podresources/podresources-exporter/internal/simnode"
	"github.com/podresources/podresources-exporter/test/harness"
)

const (
	scrapers = 100
	// maxRequests is the default of --web.max-requests.
	maxRequests = 40
)

// startCrowdedNode returns a node whose scrape is too long for the kernel to buffer, so that a slow reader holds its slot.
func startCrowdedNode(t *testing.T) *simnode.Node {
	t.Helper()
	pods := make([]simnode.Pod, 30)
	for i := range pods {
		devices := make([]simnode.Device, 1000)
		for j := range devices {
			devices[j] = simnode.Device{Resource: gpu, ID: fmt.Sprintf("GPU-5d1c9e0a-7b42-4f6e-a3d8-%012d::%d", i, j), NUMA: []int{0}}
		}
		pods[i] = simnode.Pod{Namespace: "ml", Name: fmt.Sprint("worker-", i), Containers: []simnode.Container{{Name: "main", Devices: devices}}}
	}
	node := harness.StartNode(t)
	harness.Must(t, node.PutPod(pods...))
	return node
}

// openScrape asks for an uncompressed scrape, and reads its headers only.
func openScrape(ctx context.Context, address string) (*http.Response, net.Conn, error) {
	conn, err := new(net.Dialer).DialContext(ctx, "tcp", address)
	if err != nil {
		return nil, nil, err
	}
	context.AfterFunc(ctx, func() { _ = conn.Close() })
	if _, err := io.WriteString(conn, "GET /metrics HTTP/1.1\r\nHost: exporter\r\n\r\n"); err != nil {
		return nil, nil, err
	}
	response, err := http.ReadResponse(bufio.NewReader(conn), nil)
	return response, conn, err
}

func readAByteASecond(ctx context.Context, conn net.Conn) {
	pace := time.NewTicker(time.Second)
	defer pace.Stop()
	for {
		select {
		case <-pace.C:
			if _, err := conn.Read(make([]byte, 1)); err != nil {
				return
			}
		case <-ctx.Done():
			return
		}
	}
}

// scrapeAtOnce opens so many scrapes together, passes each that is served to read, and counts them by status.
func scrapeAtOnce(ctx context.Context, address string, count int, read func(*http.Response, net.Conn) error) (map[int]int, error) {
	var mu sync.Mutex
	statuses := map[int]int{}
	var group errgroup.Group
	for range count {
		group.Go(func() error {
			response, conn, err := openScrape(ctx, address)
			if err != nil {
				return err
			}
			mu.Lock()
			statuses[response.StatusCode]++
			mu.Unlock()
			if response.StatusCode != http.StatusOK {
				return response.Body.Close()
			}
			return read(response, conn)
		})
	}
	err := group.Wait()
	return statuses, err
}

func TestAHundredScrapersAtOnce(t *testing.T) {
	t.Parallel()
	node := startCrowdedNode(t)
	exporter := harness.Start(t, node, "--poll.interval=1h", "--poll.timeout="+harness.Patience.String())
	harness.Must(t, exporter.Scrape(t).Expect(1000, "podresources_container_devices", "pod=worker-0"))
	calls := node.Calls()

	var slowReaders sync.WaitGroup
	defer slowReaders.Wait()
	ctx, cancel := context.WithTimeout(t.Context(), 2*harness.Patience)
	defer cancel()
	slowly := func(_ *http.Response, conn net.Conn) error {
		slowReaders.Go(func() { readAByteASecond(ctx, conn) })
		return nil
	}
	whole := func(response *http.Response, _ net.Conn) error {
		_, err := io.Copy(io.Discard, response.Body)
		return err
	}

	// With half of the slots stalled, the others are still served in full.
	stalled, err := scrapeAtOnce(ctx, exporter.Address, maxRequests/2, slowly)
	harness.Must(t, err)
	rest, err := scrapeAtOnce(ctx, exporter.Address, scrapers-maxRequests/2, whole)
	harness.Must(t, err)
	if stalled[http.StatusOK] != maxRequests/2 || rest[http.StatusOK] == 0 || rest[http.StatusOK]+rest[http.StatusServiceUnavailable] != scrapers-maxRequests/2 {
		t.Errorf("slow scrapers got the statuses %v and quick ones %v, want 200, and 503 for some quick ones at most", stalled, rest)
	}

	stalled, err = scrapeAtOnce(ctx, exporter.Address, scrapers, slowly)
	harness.Must(t, err)
	if served := stalled[http.StatusOK]; served > maxRequests || served+stalled[http.StatusServiceUnavailable] != scrapers {
		t.Errorf("slow scrapers got the statuses %v, want 503 for all beyond %d", stalled, maxRequests)
	}
	// A probe that failed now would have the pod restarted.
	exporter.Get(t, "/healthz")
	exporter.Get(t, "/readyz")

	// The slow readers never hang up, so only the write deadline can free a slot.
	harness.Eventually(t, func() error {
		_, err := harness.Fetch(ctx, exporter.URL+"/metrics")
		if refusal, refused := errors.AsType[*harness.StatusError](err); err != nil && (!refused || refusal.Code != http.StatusServiceUnavailable) {
			t.Fatal(err)
		}
		return err
	})
	// The first pod list can itself lead to one more poll.
	if now := node.Calls(); now.List > calls.List+1 || now.Allocatable > calls.Allocatable+1 || now.Get > 0 {
		t.Errorf("scrapes reached the kubelet: the calls were %+v, and are %+v", calls, now)
	}
	expectWithinChartLimit(t, exporter)
}
