package admission

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/util/version"

	"github.com/podresources/podresources-exporter/collector/snapshot"
	"github.com/podresources/podresources-exporter/internal/words"
)

// patchCommand returns the kubectl command that asks for some sizes, or nothing if there are none.
func patchCommand(pod *snapshot.Pod, sizes []snapshot.AdvisedSize, kubeletVersion string) string {
	if len(sizes) == 0 {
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
				resources[kind][field.Resource()] = words.Amount(field, advised.Size[field])
			}
		}
		if advised.Container == "" {
			spec["resources"] = resources
			continue
		}
		list := "containers"
		if slices.ContainsFunc(pod.Containers, func(c snapshot.Container) bool { return c.Name == advised.Container && c.Sidecar }) {
			list = "initContainers"
		}
		earlier, _ := spec[list].([]object)
		spec[list] = append(earlier, object{"name": advised.Container, "resources": resources})
	}
	patch, _ := json.Marshal(object{"spec": spec}) // maps of strings always encode
	subresource := " --subresource=resize"
	if release, err := version.ParseGeneric(kubeletVersion); err == nil && release.LessThan(version.MajorMinor(1, 32)) {
		subresource = ""
	}
	return fmt.Sprintf("kubectl -n %s patch pod %s%s -p %s", words.ShellWord(pod.Namespace), words.ShellWord(pod.Name), subresource, words.ShellWord(string(patch)))
}
