package report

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

const (
	unknownText = "?"
	unsetText   = "none"
	// wholePod stands where a container's name would, and no container can be called so.
	wholePod = "(pod)"

	maxNameRunes    = 80
	maxMessageRunes = 1024
)

// clip cuts text to at most limit characters, and shows that it did.
func clip(text string, limit int) string {
	seen := 0
	for i := range text {
		if seen++; seen > limit {
			return text[:i] + "…"
		}
	}
	return text
}

// counted returns "1 pod" or "2 pods".
func counted(n int, noun string) string {
	if n == 1 {
		return "1 " + noun
	}
	return strconv.Itoa(n) + " " + noun + "s"
}

// firstOf lists up to limit of the items by name, and counts the rest.
func firstOf[T any](items []T, limit int, name func(T) string) string {
	names := make([]string, 0, min(len(items), limit))
	for _, item := range items[:cap(names)] {
		names = append(names, clip(name(item), maxNameRunes))
	}
	return andMore(names, len(items))
}

func andMore(names []string, total int) string {
	text := strings.Join(names, ", ")
	if rest := total - len(names); rest > 0 {
		text += fmt.Sprintf(" and %d more", rest)
	}
	return text
}

func itself(text string) string { return text }

// age is spelled as kubectl spells it. A clock that stepped back gives 0s.
func age(since, now time.Time) string {
	if since.IsZero() {
		return unknownText
	}
	return duration.HumanDuration(max(now.Sub(since), 0))
}

// amountText is exact, and spelled as in a pod's spec.
func amountText(field snapshot.Field, amount snapshot.Amount) string {
	switch {
	case amount == snapshot.Unknown:
		return unknownText
	case !amount.IsSet():
		return unsetText
	case field.Resource() == snapshot.ResourceCPU:
		return millicoresText(int64(amount))
	default:
		return resource.NewQuantity(int64(amount), resource.BinarySI).String()
	}
}

func millicoresText(millicores int64) string {
	if millicores%1000 == 0 {
		return strconv.FormatInt(millicores/1000, 10)
	}
	return strconv.FormatInt(millicores, 10) + "m"
}

// bytesText rounds down to two decimals, for figures that are read and not compared.
func bytesText(bytes int64) string {
	value, unit := float64(bytes), ""
	for _, larger := range [...]string{"Ki", "Mi", "Gi", "Ti", "Pi"} {
		if value >= 1024 {
			value, unit = value/1024, larger
		}
	}
	return strconv.FormatFloat(math.Floor(value*100)/100, 'f', -1, 64) + unit
}

func isInBytes(resourceName string) bool {
	return resourceName == snapshot.ResourceMemory || strings.HasPrefix(resourceName, "hugepages-")
}

// countText words bytes, or a number of logical CPUs or devices.
func countText(resourceName string, count int64) string {
	if isInBytes(resourceName) {
		return bytesText(count)
	}
	return strconv.FormatInt(count, 10)
}

func quantityText(q snapshot.Quantity) string {
	if q.Resource == snapshot.ResourceCPU {
		return millicoresText(q.Amount)
	}
	return countText(q.Resource, q.Amount)
}

// settingText turns "cpu_limit" into "cpu limit".
func settingText(setting string) string { return strings.ReplaceAll(setting, "_", " ") }

func cpusText(cpus snapshot.IDSet) string {
	if cpus.IsEmpty() {
		return unsetText
	}
	return clip(cpus.String(), maxNameRunes)
}

func isDevice(resourceName string) bool {
	return resourceName != snapshot.ResourceCPU && !isInBytes(resourceName)
}
