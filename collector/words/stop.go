package words

import (
	"fmt"

	"k8s.io/apimachinery/pkg/util/validation"

	"github.com/podresources/podresources-exporter/collector/snapshot"
)

// StopCommand returns the kubectl command that signals a container's main process. It is empty for a name that
// Kubernetes does not allow.
func StopCommand(pod snapshot.PodRef, container string) string {
	if !IsPodName(pod) || validation.IsDNS1123Label(container) != nil {
		return ""
	}
	return fmt.Sprintf("kubectl -n %s exec %s -c %s -- kill 1", pod.Namespace, pod.Name, container)
}
