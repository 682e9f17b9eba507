// Package dra reads what the API server knows of the node's DRA devices.
package dra

import (
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/utils/clock"

	"github.com/podresources/podresources-exporter/collector/apiserver"
	"github.com/podresources/podresources-exporter/collector/internal/polldata"
	"github.com/podresources/podresources-exporter/collector/internal/source/watch"
	"github.com/podresources/podresources-exporter/collector/snapshot"
)

const group = "resource.k8s.io"

// versions has what Kubernetes 1.34 and later, 1.33 and 1.32 serve.
func versions() []string { return []string{"v1", "v1beta2", "v1beta1"} }

// Watch follows the node's ResourceSlices.
type Watch = watch.Watch[polldata.Slice]

// WatchSlices follows one node's ResourceSlices, in the newest version that the server has.
func WatchSlices(server *apiserver.Server, node string, timeout time.Duration, clock clock.WithDelayedExecution) *Watch {
	trimForNode := func(object *resourceSlice) *polldata.Slice {
		slice := trim(object)
		slice.PoolMaySpanNodes = object.Spec.Pool.Name != node
		return slice
	}
	var each []*Watch
	for _, version := range versions() {
		client := server.Client(schema.GroupVersionKind{Group: group, Version: version, Kind: "ResourceSlice"}, &resourceSlice{})
		served := &watch.NodeResource[resourceSlice, polldata.Slice]{Server: server, Client: client, Name: "resourceslices", Node: node, Trim: trimForNode, MayBeAbsent: true}
		each = append(each, served.Watch(timeout, clock))
	}
	newest := *each[0]
	newest.Follow = func(attempt *watch.Attempt[polldata.Slice]) (failure *snapshot.Failure) {
		for _, version := range each {
			failure = version.Follow(attempt)
			if failure == nil || failure.Reason != snapshot.ReasonAbsent {
				break
			}
		}
		return failure
	}
	return &newest
}

// resourceSlice is what is read of every version. Their generated types would add megabytes to the binary.
type resourceSlice struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata"`
	Spec              struct {
		Driver string `json:"driver"`
		Pool   struct {
			Name               string `json:"name"`
			Generation         int64  `json:"generation"`
			ResourceSliceCount int64  `json:"resourceSliceCount"`
		} `json:"pool"`
		Devices        []device     `json:"devices"`
		SharedCounters []counterSet `json:"sharedCounters"`
	} `json:"spec"`
}

// DeepCopyObject shares the spec, which nothing changes.
func (s *resourceSlice) DeepCopyObject() runtime.Object { return new(*s) }

type device struct {
	Name                     string               `json:"name"`
	Attributes               map[string]attribute `json:"attributes"`
	ConsumesCounters         []counterSet         `json:"consumesCounters"`
	AllowMultipleAllocations bool                 `json:"allowMultipleAllocations"`
	Taints                   []struct {
		Key       string      `json:"key"`
		Value     string      `json:"value"`
		Effect    string      `json:"effect"`
		TimeAdded metav1.Time `json:"timeAdded"`
	} `json:"taints"`
	// Basic has all but the name in v1beta1.
	Basic *device `json:"basic"`
}

type attribute struct {
	String string  `json:"string"`
	Int    *int64  `json:"int"`
	Ints   []int64 `json:"ints"`
}

// counterSet has a Name where it is declared, and a CounterSet where it is consumed.
type counterSet struct {
	Name       string `json:"name"`
	CounterSet string `json:"counterSet"`
	Counters   map[string]struct {
		Value string `json:"value"`
	} `json:"counters"`
}
