package admission

import (
	"fmt"

	"github.com/podresources/podresources-exporter/collector/snapshot"
	"github.com/podresources/podresources-exporter/collector/words"
)

// alreadyRunning has a sentence if the pod or the workload that is asked about runs on the node. Whoever asks may then
// mean to resize it, and would misread the verdict on a second copy.
func alreadyRunning(pods []snapshot.Pod, object snapshot.Selection) []string {
	if !object.IsNamed() {
		return nil
	}
	for i := range pods {
		pod := &pods[i]
		// A name that Kubernetes would refuse has no place in a command.
		if !object.Matches(pod) || !words.IsPodName(pod.PodRef) {
			continue
		}
		if object.Pod != "" {
			return []string{fmt.Sprintf("This is a second pod, beside %s, which runs already. To ask about resizing that one, run `kubectl podresources preview %[1]s` with the new size.", pod)}
		}
		workload := object.Workload
		if words.IsPodName(snapshot.PodRef{Namespace: workload.Type, Name: workload.Name}) {
			return []string{fmt.Sprintf("These are new pods, beside those that %s/%s has already. To ask about resizing those, run `kubectl podresources preview -n %s %[1]s/%[2]s` with the new size.",
				workload.Type, workload.Name, pod.Namespace)}
		}
	}
	return nil
}
