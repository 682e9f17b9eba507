package topology

import (
	"fmt"
	"math"
	"os"
	"path/filepath"
	"strconv"
	"strings"

	"k8s.io/apimachinery/pkg/api/resource"

	"github.com/podresources/podresources-exporter/collector/internal/source/input"
	"github.com/podresources/podresources-exporter/collector/snapshot"
)

// memoryPool is a NUMA node's ordinary memory, or its huge pages of one size.
type memoryPool struct {
	resource string
	node     snapshot.IDSet
	// path is a meminfo file, or the directory of the huge pages.
	path     string
	pageSize int64
}

func (r *Reader) findMemory(nodes snapshot.IDSet) (pools []memoryPool) {
	for _, id := range nodes.List() {
		dir, node := filepath.Join(r.system, "node", "node"+strconv.Itoa(id)), snapshot.NewIDSet(id)
		pools = append(pools, memoryPool{resource: snapshot.ResourceMemory, node: node, path: filepath.Join(dir, "meminfo")})
		sizes, _ := os.ReadDir(filepath.Join(dir, "hugepages")) // a kernel need not have any
		for _, size := range sizes {
			var kibibytes int32
			if _, err := fmt.Sscanf(size.Name(), "hugepages-%dkB", &kibibytes); err == nil && kibibytes > 0 {
				bytes := int64(kibibytes) << 10
				name := "hugepages-" + resource.NewQuantity(bytes, resource.BinarySI).String()
				pools = append(pools, memoryPool{name, node, filepath.Join(dir, "hugepages", size.Name()), bytes})
			}
		}
	}
	return pools
}

// readMemory leaves out a figure that cannot be read, as nothing but its own check or metric needs it.
func readMemory(pools []memoryPool) (total, freeHugePages []snapshot.MemoryBlock) {
	for _, pool := range pools {
		block := func(bytes int64) snapshot.MemoryBlock {
			return snapshot.MemoryBlock{Resource: pool.resource, NUMA: pool.node, Bytes: bytes}
		}
		if pool.pageSize == 0 {
			if bytes, known := readFigure(pool.path, "MemTotal:", 1<<10); known {
				total = append(total, block(bytes))
			}
			continue
		}
		bytes, known := readFigure(filepath.Join(pool.path, "nr_hugepages"), "", pool.pageSize)
		if known {
			total = append(total, block(bytes))
		}
		if known && bytes == 0 {
			continue
		}
		if bytes, known := readFigure(filepath.Join(pool.path, "free_hugepages"), "", pool.pageSize); known {
			freeHugePages = append(freeHugePages, block(bytes))
		}
	}
	return total, freeHugePages
}

func readFigure(path, label string, unit int64) (bytes int64, known bool) {
	text, _ := input.ReadFile(path, maxFileSize)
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

func sameBlock(a, b snapshot.MemoryBlock) bool {
	return a.Resource == b.Resource && a.Bytes == b.Bytes && a.NUMA.Same(b.NUMA)
}
