package topology

import (
	"fmt"
	"math"
	"os"
	"path/filepath"
	"strconv"
	"strings"

	"k8s.io/apimachinery/pkg/api/resource"

	"github.com/podresources/podresources-exporter/collector/snapshot"
)

// readMemory leaves out a figure that cannot be read, as nothing but its own check or metric needs it.
func (r *Reader) readMemory(nodes snapshot.IDSet) (total, freeHugePages []snapshot.MemoryBlock) {
	for _, id := range nodes.List() {
		dir, node := filepath.Join(r.system, "node", "node"+strconv.Itoa(id)), snapshot.NewIDSet(id)
		if bytes, known := r.figure(dir, "meminfo", "MemTotal:", 1<<10); known {
			total = append(total, snapshot.MemoryBlock{Resource: snapshot.ResourceMemory, NUMA: node, Bytes: bytes})
		}
		sizes, _ := os.ReadDir(filepath.Join(dir, "hugepages")) // a kernel need not have any
		for _, size := range sizes {
			var kibibytes int32
			if _, err := fmt.Sscanf(size.Name(), "hugepages-%dkB", &kibibytes); err != nil || kibibytes <= 0 {
				continue
			}
			pool, pageSize := filepath.Join(dir, "hugepages", size.Name()), int64(kibibytes)<<10
			name := "hugepages-" + resource.NewQuantity(pageSize, resource.BinarySI).String()
			bytes, known := r.figure(pool, "nr_hugepages", "", pageSize)
			if known {
				total = append(total, snapshot.MemoryBlock{Resource: name, NUMA: node, Bytes: bytes})
			}
			if known && bytes == 0 {
				continue
			}
			if free, known := r.figure(pool, "free_hugepages", "", pageSize); known {
				freeHugePages = append(freeHugePages, snapshot.MemoryBlock{Resource: name, NUMA: node, Bytes: free})
			}
		}
	}
	return total, freeHugePages
}

func (r *Reader) figure(dir, name, label string, unit int64) (bytes int64, known bool) {
	text, _ := r.files.Read(dir, name)
	return parseFigure(string(text), label, unit)
}

// parseFigure reads the count of units that follows a label.
func parseFigure(text, label string, unit int64) (bytes int64, known bool) {
	_, text, _ = strings.Cut(text, label)
	for word := range strings.FieldsSeq(text) {
		count, err := strconv.ParseInt(word, 10, 64)
		return count * unit, err == nil && count >= 0 && count <= math.MaxInt64/unit
	}
	return 0, false
}
