// Package node reads what the exporter needs of its own Node object.
package node

import (
	"context"
	"crypto/sha256"
	"fmt"
	"reflect"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/client-go/rest"
	"k8s.io/utils/clock"

	"github.com/podresources/podresources-exporter/collector/apiserver"
	"github.com/podresources/podresources-exporter/collector/internal/polldata"
	"github.com/podresources/podresources-exporter/collector/internal/source/input"
	"github.com/podresources/podresources-exporter/collector/kubelet/sizes"
	"github.com/podresources/podresources-exporter/collector/snapshot"
)

const (
	// readEvery weighs how soon a cordon or a dead device shows against the load on the API server's cache.
	readEvery = time.Minute
	// retryEvery is for a server that has failed, as against one that has refused.
	retryEvery        = 30 * time.Second
	retryRefusedEvery = 5 * time.Minute
)

// forgetAnnotation makes the exporter forget the node's lost devices, each time that it gets a new value.
const forgetAnnotation = "podresources-exporter/forget-lost-devices"

// Reader asks the API server now and then, and repeats its last answer in between.
type Reader struct {
	server *apiserver.Server
	client *rest.RESTClient
	name   string
	clock  clock.PassiveClock

	next    time.Time
	last    *polldata.Node
	failure *snapshot.Failure
}

// NewReader returns a Reader of the Node with this name.
func NewReader(server *apiserver.Server, name string, clock clock.PassiveClock) *Reader {
	client := server.Client(corev1.SchemeGroupVersion.WithKind("Node"), &corev1.Node{})
	return &Reader{server: server, client: client, name: name, clock: clock}
}

// Read returns the same pointer while the Node says the same. From due on, unless that is zero, it asks afresh once.
func (r *Reader) Read(ctx context.Context, due time.Time) (*polldata.Node, *snapshot.Failure) {
	now := r.clock.Now()
	isDue := r.failure == nil && r.last != nil && r.last.ReadAt.Before(due) && !now.Before(due)
	if isDue || !now.Before(r.next) {
		r.failure = r.get(ctx, now, isDue)
		switch {
		case r.failure == nil:
			r.next = now.Add(readEvery)
		case r.failure.IsRefusal():
			r.next = now.Add(retryRefusedEvery)
		default:
			r.next = now.Add(retryEvery)
		}
	}
	if r.failure != nil {
		return nil, r.failure
	}
	return r.last, nil
}

// get takes the API server's cached copy, unless it must be fresh.
func (r *Reader) get(ctx context.Context, now time.Time, afresh bool) *snapshot.Failure {
	request := r.client.Get().Resource("nodes").Name(r.name).MaxRetries(0)
	if !afresh {
		request.Param("resourceVersion", "0")
	}
	var node corev1.Node
	if err := request.Do(apiserver.Quiet(ctx)).Into(&node); err != nil {
		return r.server.OptionalFailure("nodes", err)
	}
	read := &polldata.Node{Allocatable: sizes.Quantities(node.Status.Allocatable), KubeletVersion: input.Text(node.Status.NodeInfo.KubeletVersion)}
	read.Capacity = sizes.Quantities(node.Status.Capacity)
	read.Spec = snapshot.NodeSpec{Labels: node.Labels, Cordoned: node.Spec.Unschedulable}
	read.Spec.ForbidsResizePreemption = node.Spec.PodPreemptionPolicy != nil && len(node.Spec.PodPreemptionPolicy.DisableResizePreemption) > 0
	if swap := node.Status.NodeInfo.Swap; swap != nil {
		read.Spec.HasSwap = swap.Capacity != nil && *swap.Capacity > 0
	}
	read.ForgetLostDevices = digestOf(node.Annotations[forgetAnnotation])
	for _, address := range node.Status.Addresses {
		read.Addresses = append(read.Addresses, address.Address)
	}
	for _, taint := range node.Spec.Taints {
		read.Spec.Taints = append(read.Spec.Taints, snapshot.Taint{Key: taint.Key, Value: taint.Value, Effect: string(taint.Effect)})
	}
	if r.last != nil {
		read.ReadAt = r.last.ReadAt
	}
	if afresh || !reflect.DeepEqual(read, r.last) {
		r.last = read
		read.ReadAt = now
	}
	return nil
}

// digestOf stands for a value that is only compared, and may be long. It is empty for none.
func digestOf(value string) string {
	if value == "" {
		return ""
	}
	return fmt.Sprintf("%.8x", sha256.Sum256([]byte(value)))
}
