// Package objectname reads the name of a pod, a node or a workload from a command line, in kubectl's forms and as
// NAMESPACE/POD.
package objectname

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/util/validation"

	"github.com/podresources/podresources-exporter/collector/words"
)

// Kind is a kind of object, in lower case.
type Kind string

// The kinds.
const (
	Pod         Kind = "pod"
	Node        Kind = "node"
	Deployment  Kind = "deployment"
	StatefulSet Kind = "statefulset"
	DaemonSet   Kind = "daemonset"
	ReplicaSet  Kind = "replicaset"
	Job         Kind = "job"
)

// Name is an object as a person named it.
type Name struct {
	// Kind is empty for a name that stood alone.
	Kind Kind
	// Namespace is empty where none was given. kubectl then takes that of its context.
	Namespace string
	Name      string
}

// Parse reads NAME, KIND/NAME, KIND NAME or NAMESPACE/POD. The namespace is that of the --namespace flag, if any.
//
// Before a slash, only one of the kinds that the command takes is a kind. So jobs/a is the pod a in the namespace jobs,
// unless the command takes a Job.
func Parse(arguments []string, namespace string, takes ...Kind) (Name, error) {
	name, err := split(arguments, namespace, takes)
	if err != nil {
		return Name{}, err
	}
	if name.Kind == Node {
		name.Namespace = ""
	}
	isBadNamespace := name.Namespace != "" && validation.IsDNS1123Label(name.Namespace) != nil
	if isBadNamespace {
		return Name{}, fmt.Errorf("%.80q is not the name of a namespace", name.Namespace)
	}
	// A node's name follows the same rule as a pod's.
	if validation.IsDNS1123Subdomain(name.Name) != nil {
		return Name{}, formError(arguments)
	}
	return name, nil
}

func split(arguments []string, namespace string, takes []Kind) (Name, error) {
	switch len(arguments) {
	case 0:
		return Name{}, errors.New("give a name, as NAME, pod/NAME or NAMESPACE/POD")
	case 1:
		return splitOne(arguments[0], namespace, takes)
	case 2:
		kind := kindOf(arguments[0])
		if !slices.Contains(takes, kind) {
			return Name{}, kindError(arguments[0], takes)
		}
		return Name{Kind: kind, Namespace: namespace, Name: arguments[1]}, nil
	default:
		return Name{}, formError(arguments)
	}
}

func splitOne(argument, namespace string, takes []Kind) (Name, error) {
	prefix, rest, hasPrefix := strings.Cut(argument, "/")
	kind := kindOf(prefix)
	switch {
	case !hasPrefix:
		return Name{Namespace: namespace, Name: argument}, nil
	case prefix == "":
		return Name{}, formError([]string{argument})
	case slices.Contains(takes, kind):
		return Name{Kind: kind, Namespace: namespace, Name: rest}, nil
	case kind != "" && namespace != "" && namespace != prefix:
		return Name{}, kindError(prefix, takes)
	default:
		return Name{Kind: Pod, Namespace: prefix, Name: rest}, nil
	}
}

// kindOf knows kubectl's spellings. It returns "" for any other word.
func kindOf(word string) Kind {
	word = strings.ToLower(word)
	for _, group := range []string{".v1.apps", ".apps", ".v1.batch", ".batch", ".v1."} {
		word = strings.TrimSuffix(word, group)
	}
	shortNames := map[Kind]string{Pod: "po", Node: "no", Deployment: "deploy", StatefulSet: "sts", DaemonSet: "ds", ReplicaSet: "rs", Job: "job"}
	for kind, short := range shortNames {
		if word == short || Kind(strings.TrimSuffix(word, "s")) == kind {
			return kind
		}
	}
	return ""
}

func formError(arguments []string) error {
	return fmt.Errorf("%.320q names no pod; give it as NAME, pod/NAME or NAMESPACE/POD", strings.Join(arguments, " "))
}

func kindError(word string, takes []Kind) error {
	names := words.FirstOf(takes, len(takes), func(kind Kind) string { return string(kind) })
	return fmt.Errorf("%.80q is not a kind that this command takes; give one of: %s", word, names)
}
