package words

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/util/validation"

	"github.com/podresources/podresources-exporter/collector/kubelet/release"
	"github.com/podresources/podresources-exporter/collector/snapshot"
)

// PatchCommand returns the kubectl command that asks for some sizes. It is empty if there are none, or if a name is not
// one that Kubernetes allows: a shell or kubectl could take such a name for something else.
func PatchCommand(pod snapshot.PodRef, sizes []snapshot.AdvisedSize, kubeletVersion string) string {
	isMisnamed := func(advised snapshot.AdvisedSize) bool {
		return advised.Container != "" && validation.IsDNS1123Label(advised.Container) != nil
	}
	if len(sizes) == 0 || slices.ContainsFunc(sizes, isMisnamed) || !IsPodName(pod) {
		return ""
	}
	type object = map[string]any
	spec := object{}
	for _, advised := range sizes {
		resources := map[string]object{}
		for _, field := range snapshot.Fields() {
			kind := strings.TrimPrefix(field.String(), field.Resource()+"_") + "s"
			if advised.Size[field].IsSet() {
				if resources[kind] == nil {
					resources[kind] = object{}
				}
				resources[kind][field.Resource()] = Amount(field, advised.Size[field])
			}
		}
		if advised.Container == "" {
			spec["resources"] = resources
			continue
		}
		list := "containers"
		if advised.Sidecar {
			list = "initContainers"
		}
		earlier, _ := spec[list].([]object)
		spec[list] = append(earlier, object{"name": advised.Container, "resources": resources})
	}
	patch, _ := json.Marshal(object{"spec": spec}) // maps of strings always encode
	subresource := " --subresource=resize"
	if release.Parse(kubeletVersion).Lacks(release.ResizeSubresource) {
		subresource = ""
	}
	return fmt.Sprintf("kubectl -n %s patch pod %s%s -p '%s'", pod.Namespace, pod.Name, subresource, patch)
}

// IsPodName reports whether Kubernetes allows a pod's namespace and name, which then need no quoting in a command.
func IsPodName(pod snapshot.PodRef) bool {
	return validation.IsDNS1123Label(pod.Namespace) == nil && validation.IsDNS1123Subdomain(pod.Name) == nil
}
