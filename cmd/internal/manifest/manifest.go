// Package manifest reads the pods that a person asks about, from arguments or from a file.
package manifest

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"strings"

	"github.com/podresources/podresources-exporter/collector/kubelet/admission"
	"github.com/podresources/podresources-exporter/collector/words"
)

// Read returns the pods that a fit command asks about: one from arguments such as "cpu=2", or those of a file.
// The file "-" is standard input.
func Read(arguments []string, file string, stdin io.Reader) (admission.Question, error) {
	switch {
	case (len(arguments) == 0) == (file == ""):
		return admission.Question{}, errors.New("give either resources, such as cpu=2 memory=4Gi, or -f FILE")
	case file == "":
		return fromArguments(arguments)
	case file == "-":
		return fromFile("standard input", stdin)
	}
	opened, err := os.Open(file)
	if err != nil {
		return admission.Question{}, err
	}
	defer opened.Close()
	return fromFile(file, opened)
}

// fromArguments makes one container whose requests equal its limits.
func fromArguments(arguments []string) (question admission.Question, err error) {
	amounts := object{}
	for _, argument := range arguments {
		name, amount, found := strings.Cut(argument, "=")
		if !found {
			return question, fmt.Errorf("%.80q is not RESOURCE=AMOUNT, such as cpu=2", argument)
		}
		if _, repeated := amounts[name]; repeated {
			return question, fmt.Errorf("%.80q is given twice; give it once", name)
		}
		amounts[name] = amount
	}
	spec, err := decodeSpec(object{"containers": []any{object{"name": "main", "resources": object{"limits": amounts}}}}, true)
	if err != nil {
		return question, err
	}
	pod := admission.NewPod(spec)
	pod.IgnoresTaints = true
	return admission.Question{Pods: []admission.Pod{pod}}, nil
}

// maxNamedWithoutPods bounds the list of objects that have no pod template.
const maxNamedWithoutPods = 100

func fromFile(name string, file io.Reader) (admission.Question, error) {
	var found finder
	err := readDocuments(name, file, func(number int, document []byte) error {
		decoder := json.NewDecoder(bytes.NewReader(document))
		decoder.UseNumber()
		var value any
		if err := decoder.Decode(&value); err != nil {
			return err
		}
		return found.addDocument(value, fmt.Sprint("document ", number))
	})
	if rest := len(found.WithoutPods) - maxNamedWithoutPods; rest > 0 {
		found.WithoutPods = append(found.WithoutPods[:maxNamedWithoutPods], fmt.Sprint(rest, " more"))
	}
	if err == nil && len(found.Pods) == 0 {
		err = fmt.Errorf("%s has no Pod, and no workload with a pod template that lists containers", name)
		if found.WithoutPods != nil {
			err = fmt.Errorf("%w; it has %q", err, words.Names(found.WithoutPods))
		}
	}
	return found.Question, err
}
