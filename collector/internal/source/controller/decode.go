package controller

import (
	"cmp"
	"encoding/json"
	"slices"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/utils/ptr"

	"github.com/podresources/podresources-exporter/collector/internal/polldata"
	"github.com/podresources/podresources-exporter/collector/internal/source/input"
	"github.com/podresources/podresources-exporter/collector/kubelet/sizes"
	"github.com/podresources/podresources-exporter/collector/snapshot"
)

// object is what is read of each kind of controller. A template's env values are never decoded.
type object struct {
	Metadata struct {
		OwnerReferences []metav1.OwnerReference
	}
	Spec struct {
		Template struct {
			Spec struct {
				Resources                  resources
				InitContainers, Containers []container
			}
		}
	}
}

type container struct {
	Name      string
	Resources resources
}

type resources struct {
	Requests, Limits struct{ Memory string }
}

func decode(body []byte) (template *polldata.Template, isValid bool) {
	var controller object
	spec := &controller.Spec.Template.Spec
	if json.Unmarshal(body, &controller) != nil || len(spec.Containers) == 0 {
		return nil, false
	}
	template = &polldata.Template{Sizes: map[string]snapshot.Size{}}
	for _, container := range slices.Concat(spec.InitContainers, spec.Containers) {
		template.Sizes[container.Name] = container.Resources.size()
	}
	template.Sizes[""] = spec.Resources.size()
	for _, owner := range controller.Metadata.OwnerReferences {
		if ptr.Deref(owner.Controller, false) {
			template.Owner = snapshot.Workload{Type: input.Text(strings.ToLower(owner.Kind)), Name: input.Text(owner.Name)}
		}
	}
	return template, true
}

// size is Unset where the template has none, and Unknown where that cannot be read.
func (r resources) size() snapshot.Size {
	request, _ := sizes.ParseAmount(snapshot.ResourceMemory, cmp.Or(r.Requests.Memory, "0"))
	limit, _ := sizes.ParseAmount(snapshot.ResourceMemory, cmp.Or(r.Limits.Memory, "0"))
	return snapshot.Size{snapshot.MemoryRequest: request, snapshot.MemoryLimit: limit}
}
