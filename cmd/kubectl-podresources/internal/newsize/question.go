package newsize

import (
	"fmt"
	"slices"

	"github.com/podresources/podresources-exporter/collector/snapshot"
	"github.com/podresources/podresources-exporter/collector/words"
)

// Question is a new size, before it is matched with a pod's containers. Fields that it leaves alone are Unknown.
type Question struct {
	sizes []snapshot.AdvisedSize
	// isFromFlags means that there is one size, which is a container's even without a name, and of either list.
	isFromFlags bool
}

// Containers has the names in a pod's spec. Its init containers include its sidecars.
type Containers struct{ Init, Regular []string }

func (c Containers) String() string {
	return words.FirstOf(slices.Concat(c.Regular, c.Init), 2*words.MaxNamesInSentence, words.Itself)
}

// For returns the sizes to ask of a pod.
func (q *Question) For(pod snapshot.PodRef, has Containers) ([]snapshot.AdvisedSize, error) {
	sizes := slices.Clone(q.sizes)
	if q.isFromFlags && sizes[0].Container == "" {
		if len(has.Regular) != 1 {
			return nil, fmt.Errorf("pod %s has several containers; name one with -c: %s", pod, has)
		}
		sizes[0].Container = has.Regular[0]
	}
	for i, asked := range sizes {
		isInit := slices.Contains(has.Init, asked.Container)
		switch {
		case asked.Container == "":
		case !isInit && !slices.Contains(has.Regular, asked.Container):
			return nil, fmt.Errorf("pod %s has no container %.80q; it has: %s", pod, asked.Container, has)
		case q.isFromFlags:
			sizes[i].Sidecar = isInit
		case isInit && !asked.Sidecar:
			return nil, fmt.Errorf("%s is among the initContainers of pod %s; move it there in the patch", asked.Container, pod)
		case !isInit && asked.Sidecar:
			return nil, fmt.Errorf("%s is among the containers of pod %s; move it there in the patch", asked.Container, pod)
		}
	}
	return sizes, nil
}
