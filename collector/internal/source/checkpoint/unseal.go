package checkpoint

import (
	"bytes"
	"fmt"
	"slices"
)

// unsealSizes returns the document in an intact file of sizes that is spelt as the kubelet spells it, with no escape
// but for quotes. It may use the memory of spare.
//
// Each resize rewrites two such files, and a JSON library would go through this one long string twice.
func unsealSizes(file, spare []byte) (document []byte, ok bool) {
	quoted, ok := bytes.CutPrefix(file, []byte(`{"data":"`))
	if !ok {
		return nil, false
	}
	document = slices.Grow(spare[:0], len(quoted))
	for i := 0; i < len(quoted)-1; i++ {
		next := quoted[i]
		switch {
		case next == '"':
			return document, string(quoted[i:]) == fmt.Sprintf(`","checksum":%d}`, checksum(stringRendering, document...))
		case next == '\\' && quoted[i+1] == '"':
			next, i = '"', i+1
		case next == '\\', next < ' ', next > '~':
			return nil, false
		}
		document = append(document, next)
	}
	return nil, false
}
