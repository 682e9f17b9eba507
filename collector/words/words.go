// Package words spells amounts, lists and advice, the same way in findings and in reports.
package words

import (
	"fmt"
	"math"
	"strconv"
	"strings"
	"time"

	"k8s.io/apimachinery/pkg/api/resource"
	"k8s.io/apimachinery/pkg/util/duration"

	"github.com/podresources/podresources-exporter/collector/snapshot"
)

// Fixed words, and the limits on text that others wrote.
const (
	Unknown = "?"
	Unset   = "none"
	// WholePod stands where a container's name would, and no container can be called so.
	WholePod = "(pod)"

	MaxNamesInSentence = 8
	MaxNameRunes       = 80
	MaxMessageRunes    = 1024
)

// Clip cuts text to at most limit characters, and shows that it did.
func Clip(text string, limit int) string {
	seen := 0
	for i := range text {
		if seen++; seen > limit {
			return text[:i] + "…"
		}
	}
	return text
}

// Counted returns "1 pod" or "2 pods".
func Counted(n int, noun string) string {
	if n == 1 {
		return "1 " + noun
	}
	return strconv.Itoa(n) + " " + noun + "s"
}

// FirstOf lists up to limit of the items by name, and counts the rest.
func FirstOf[T any](items []T, limit int, name func(T) string) string {
	names := make([]string, 0, min(len(items), limit))
	for _, item := range items[:cap(names)] {
		names = append(names, Name(name(item)))
	}
	return AndMore(names, len(items))
}

// Name bounds a name that others chose, for a sentence or a cell.
func Name(name string) string { return Clip(name, MaxNameRunes) }

// Names lists the first few of some names.
func Names(names []string) string { return FirstOf(names, MaxNamesInSentence, Itself) }

// AndMore lists some names, and counts the rest of a total.
func AndMore(names []string, total int) string {
	text := strings.Join(names, ", ")
	if rest := total - len(names); rest > 0 {
		text += fmt.Sprintf(" and %d more", rest)
	}
	return text
}

// Itself is the name of a text, for FirstOf.
func Itself(text string) string { return text }

// Age is spelled as kubectl spells it. A clock that stepped back gives 0s.
func Age(since, now time.Time) string {
	if since.IsZero() {
		return Unknown
	}
	return duration.HumanDuration(max(now.Sub(since), 0))
}

// Amount is exact, and spelled as in a pod's spec.
func Amount(field snapshot.Field, amount snapshot.Amount) string {
	switch {
	case amount == snapshot.Unknown:
		return Unknown
	case !amount.IsSet():
		return Unset
	case field.Resource() == snapshot.ResourceCPU:
		return Millicores(int64(amount))
	default:
		return resource.NewQuantity(int64(amount), resource.BinarySI).String()
	}
}

// Millicores is spelled as in a pod's spec.
func Millicores(millicores int64) string {
	if millicores%1000 == 0 {
		return strconv.FormatInt(millicores/1000, 10)
	}
	return strconv.FormatInt(millicores, 10) + "m"
}

// Bytes rounds down to two decimals, for figures that are read and not compared.
func Bytes(bytes int64) string {
	value, unit := float64(bytes), ""
	for _, larger := range [...]string{"Ki", "Mi", "Gi", "Ti", "Pi"} {
		if value >= 1024 {
			value, unit = value/1024, larger
		}
	}
	return strconv.FormatFloat(math.Floor(value*100)/100, 'f', -1, 64) + unit
}

// Count words bytes, or a number of logical CPUs or devices.
func Count(resourceName string, count int64) string {
	if snapshot.IsInBytes(resourceName) {
		return Bytes(count)
	}
	return strconv.FormatInt(count, 10)
}

// Quantity words an amount of any resource.
func Quantity(q snapshot.Quantity) string {
	if q.Resource == snapshot.ResourceCPU {
		return Millicores(q.Amount)
	}
	return Count(q.Resource, q.Amount)
}

// Setting turns "cpu_limit" into "cpu limit".
func Setting(setting string) string { return strings.ReplaceAll(setting, "_", " ") }

// CPUs words a set of CPUs or NUMA nodes.
func CPUs(cpus snapshot.IDSet) string {
	if cpus.IsEmpty() {
		return Unset
	}
	return Name(cpus.String())
}

// Sentence turns the phrase of an error into a sentence, and leaves the case of a leading path, flag or file name.
func Sentence(phrase string) string {
	if phrase == "" {
		return ""
	}
	if first, _, _ := strings.Cut(phrase, " "); strings.Trim(first, "abcdefghijklmnopqrstuvwxyz") == "" {
		phrase = strings.ToUpper(phrase[:1]) + phrase[1:]
	}
	return strings.TrimSuffix(Clip(phrase, MaxMessageRunes), ".") + "."
}

// Pods lists the first few of some pods.
func Pods(pods []snapshot.PodRef) string {
	return FirstOf(pods, MaxNamesInSentence, snapshot.PodRef.String)
}

// Resource turns "cpu" into "CPU", for a sentence.
func Resource(resourceName string) string {
	if resourceName == snapshot.ResourceCPU {
		return "CPU"
	}
	return Name(resourceName)
}
