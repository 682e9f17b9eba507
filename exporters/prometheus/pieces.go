package prometheus

import (
	"bytes"
	"slices"
)

const (
	// A family of largeFamilySize is cut into pieces of about pieceSize. Smaller ones would make the response larger.
	largeFamilySize, pieceSize = 48 << 10, 16 << 10
	// contextSize is how far a piece may refer into the one before. It is about one pod's series of a family.
	contextSize = 1 << 10
)

// pieces compresses one version of a response after another, and deflates only the pieces that differ from the last.
type pieces struct {
	compressor *compressor
	kept       []piece
	// done counts the pieces of this version, and parts are those of the next, with its context first.
	done  int
	parts [][]byte
	// keepsParts is false while they would take too much memory.
	keepsParts bool
}

type piece struct {
	parts    [][]byte
	deflated []byte
}

// begin starts a version. room is how many deflated bytes are expected.
func (p *pieces) begin(room int, keepsParts bool) {
	p.compressor.begin(storedPrefix{}, room)
	p.done = 0
	p.parts = append(p.parts[:0], nil)
	p.keepsParts = keepsParts
}

// addFamily takes parts that never change afterwards. Small families share a piece, as each repeats the one before.
func (p *pieces) addFamily(header []byte, series [][]byte, length int) {
	if length < largeFamilySize {
		p.parts = append(p.parts, header)
		p.parts = append(p.parts, series...)
		return
	}
	p.cut()
	p.parts = append(p.parts, header)
	size := 0
	for _, part := range series {
		p.parts = append(p.parts, part)
		size += len(part)
		if size >= pieceSize {
			p.cut()
			size = 0
		}
	}
	p.cut()
}

// finish returns the version.
func (p *pieces) finish() storedPrefix {
	p.cut()
	p.kept = slices.Delete(p.kept, p.done, len(p.kept))
	clear(p.parts)
	return p.compressor.prefix()
}

// cut ends a piece, unless it is empty.
func (p *pieces) cut() {
	context, plain := p.parts[0], p.parts[1:]
	if len(plain) == 0 {
		return
	}
	if p.done == len(p.kept) {
		p.kept = append(p.kept, piece{})
	}
	kept := &p.kept[p.done]
	p.done++
	// That is quick, since most parts are the same memory.
	if !slices.EqualFunc(kept.parts, p.parts, bytes.Equal) {
		kept.deflated = nil
	}
	kept.deflated = p.compressor.addPiece(context, plain, kept.deflated)
	clear(kept.parts)
	kept.parts = kept.parts[:0]
	if p.keepsParts {
		kept.parts = append(kept.parts, p.parts...)
	}
	last := plain[len(plain)-1]
	clear(p.parts)
	p.parts = append(p.parts[:0], last[max(len(last)-contextSize, 0):])
}
