// Package newsize reads the sizes that a person asks about: from flags as `kubectl set resources` has them, or from a
// patch as `kubectl patch` would get it.
package newsize

import (
	"errors"
	"fmt"
	"strings"

	"k8s.io/apimachinery/pkg/api/resource"

	"github.com/podresources/podresources-exporter/collector/kubelet/sizes"
	"github.com/podresources/podresources-exporter/collector/snapshot"
)

// Flags is the command line's part in it.
type Flags struct {
	Container string
	// Requests and Limits have entries such as "cpu=2".
	Requests, Limits []string
	Patch            string
}

// Read returns nil if the flags give no size.
func (f Flags) Read() (*Question, error) {
	hasAmounts := len(f.Requests) > 0 || len(f.Limits) > 0
	switch {
	case f.Patch != "" && (hasAmounts || f.Container != ""):
		return nil, errors.New("give either --patch, or --requests and --limits with --container")
	case f.Patch != "":
		return fromPatch(f.Patch)
	case !hasAmounts && f.Container != "":
		return nil, errors.New("--container needs a size; add --requests or --limits, such as --limits memory=1Gi")
	case !hasAmounts:
		return nil, nil
	}
	var size snapshot.Size
	if err := readEntries(&size, "requests", f.Requests); err != nil {
		return nil, fmt.Errorf("--requests: %w", err)
	}
	if err := readEntries(&size, "limits", f.Limits); err != nil {
		return nil, fmt.Errorf("--limits: %w", err)
	}
	return &Question{sizes: []snapshot.AdvisedSize{{Container: f.Container, Size: size}}, isFromFlags: true}, nil
}

func readEntries(size *snapshot.Size, list string, entries []string) error {
	for _, entry := range entries {
		name, text, found := strings.Cut(strings.TrimSpace(entry), "=")
		if !found {
			return fmt.Errorf("%.80q is not RESOURCE=AMOUNT, such as cpu=2", entry)
		}
		field, err := fieldOf(list, name)
		if err != nil {
			return err
		}
		if size[field] != snapshot.Unknown {
			return fmt.Errorf("%s is given twice; give it once", name)
		}
		size[field], err = readAmount(name, text)
		if err != nil {
			return err
		}
	}
	return nil
}

// fieldOf takes "requests" or "limits", and a resource.
func fieldOf(list, name string) (snapshot.Field, error) {
	for _, field := range snapshot.Fields() {
		if field.Resource() == name && field.IsLimit() == (list == "limits") {
			return field, nil
		}
	}
	return 0, fmt.Errorf("%.80q cannot be resized; use cpu or memory", name)
}

// leastMemory is below what any container starts in, so a smaller amount has the wrong unit or none.
const leastMemory = 1 << 20

func readAmount(name, text string) (snapshot.Amount, error) {
	quantity, err := sizes.ParseQuantity(text)
	if err != nil {
		return 0, fmt.Errorf("%s=%.80q: %w", name, text, err)
	}
	amount := sizes.Amount(name, quantity)
	switch {
	case amount == snapshot.Unknown:
		return 0, fmt.Errorf("%s=%s: %w", name, text, sizes.ErrQuantityRange)
	case amount == snapshot.Unset:
		return 0, fmt.Errorf("%s=%s is no size, and a resize cannot remove a request or limit; give an amount above 0", name, text)
	case name == snapshot.ResourceCPU && quantity.Format == resource.BinarySI:
		return 0, fmt.Errorf("cpu=%s has a unit of memory; give CPUs, such as 2 or 500m", text)
	// The API server itself writes 1.2Gi as 1288490188800m.
	case name == snapshot.ResourceMemory && amount < leastMemory && strings.HasSuffix(text, "m"):
		return 0, fmt.Errorf("memory=%s is in thousandths of a byte; did you mean %sMi?", text, strings.TrimSuffix(text, "m"))
	case name == snapshot.ResourceMemory && amount < leastMemory && strings.Trim(text, "0123456789.") == "":
		return 0, fmt.Errorf("memory=%s is in bytes; did you mean %[1]sMi?", text)
	default:
		return amount, nil
	}
}
