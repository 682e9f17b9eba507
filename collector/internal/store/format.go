package store

import (
	"bufio"
	"bytes"
	"errors"
	"io"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	jsonv1 "github.com/go-json-experiment/json/v1"

	"github.com/podresources/podresources-exporter/collector/internal/records"
)

const (
	// formatVersion rises only with a change that an earlier release would misread. Unknown fields are ignored.
	formatVersion = 1
	maxFileBytes  = 16 << 20
	// maxListEntries bounds the memory that decoding takes, since three bytes can stand for a large record.
	maxListEntries = 100_000
	// writeSize spares system calls: the encoder alone makes one for each 3 KiB.
	writeSize = 64 << 10
)

// The reasons for which a file cannot be used. None quotes it.
var (
	errDamaged   = errors.New("it is damaged")
	errTooLarge  = errors.New("it is beyond the limit of 16 MiB or 100,000 list entries")
	errNewer     = errors.New("a later release wrote it in a newer format")
	errOtherNode = errors.New("it is of another node")
)

// Saved is what an exporter knew at one time.
type Saved struct {
	// At is the time of the poll, and zero where nothing was saved.
	At      time.Time
	Records records.Node
}

// header is the part of a file that every version has.
type header struct {
	Version int    `json:"version"`
	Node    string `json:"node"`
}

type document struct {
	header
	SavedAt time.Time `json:"savedAt"`
	records.Node
}

// encode streams, so that a full history needs no buffer of its size.
func encode(w io.Writer, node string, saved Saved) error {
	doc := document{header: header{Version: formatVersion, Node: node}, SavedAt: saved.At, Node: saved.Records}
	buffered := bufio.NewWriterSize(w, writeSize)
	err := json.MarshalWrite(&limitedWriter{to: buffered, left: maxFileBytes}, &doc,
		json.Deterministic(true), jsontext.AllowInvalidUTF8(true), jsonv1.OmitEmptyWithLegacySemantics(true))
	if err != nil {
		return err
	}
	return buffered.Flush()
}

type limitedWriter struct {
	to   io.Writer
	left int
}

func (w *limitedWriter) Write(data []byte) (int, error) {
	w.left -= len(data)
	if w.left < 0 {
		return 0, errTooLarge
	}
	return w.to.Write(data)
}

// decode reads the header first, since the rest may have other types in a newer format.
func decode(data []byte, node string) (Saved, error) {
	if err := checkListEntries(data); err != nil {
		return Saved{}, err
	}
	var head header
	switch err := json.Unmarshal(data, &head); {
	case err != nil, head.Version < 1:
		return Saved{}, errDamaged
	case head.Version > formatVersion:
		return Saved{}, errNewer
	case head.Node != node:
		return Saved{}, errOtherNode
	}
	var doc document
	if err := json.Unmarshal(data, &doc); err != nil || doc.SavedAt.IsZero() {
		return Saved{}, errDamaged
	}
	return Saved{At: doc.SavedAt, Records: doc.Node}, nil
}

func checkListEntries(data []byte) error {
	decoder := jsontext.NewDecoder(bytes.NewBuffer(data), jsontext.AllowDuplicateNames(true))
	for entries := 0; entries <= maxListEntries; {
		parent, _ := decoder.StackIndex(decoder.StackDepth())
		token, err := decoder.ReadToken()
		switch {
		case errors.Is(err, io.EOF):
			return nil
		case err != nil:
			return errDamaged
		case parent == '[' && token.Kind() != ']':
			entries++
		}
	}
	return errTooLarge
}
