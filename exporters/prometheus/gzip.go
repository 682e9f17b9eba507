package prometheus

import (
	"bufio"
	"bytes"
	"encoding/binary"
	"errors"
	"hash/crc32"
	"io"
	"net"
	"net/http"
	"slices"
	"strconv"
	"strings"

	"github.com/klauspost/compress/flate"
)

// gzipHeader says: deflate, with no name, time or system (RFC 1952).
const gzipHeader = "\x1f\x8b\x08\x00\x00\x00\x00\x00\x00\xff"

// storedPrefix is the start of a response, kept as deflate blocks that more can follow. The whole is then one gzip
// member; two members would be simpler, but many clients read only the first.
type storedPrefix struct {
	deflated [][]byte
	size     int64
	checksum uint32
}

// Write accounts for bytes on their way to the compressor.
func (p *storedPrefix) Write(plain []byte) (int, error) {
	p.size, p.checksum = p.size+int64(len(plain)), crc32.Update(p.checksum, crc32.IEEETable, plain)
	return len(plain), nil
}

func storePrefix(write func(io.Writer) error) (*storedPrefix, error) {
	var deflated bytes.Buffer
	compressor, err := flate.NewWriter(&deflated, flate.BestSpeed)
	if err != nil {
		return nil, err
	}
	stored := &storedPrefix{}
	buffered := bufio.NewWriterSize(io.MultiWriter(stored, compressor), 16<<10)
	if err := write(buffered); err != nil {
		return nil, err
	}
	// Flush ends on a byte boundary without ending the stream.
	if err := errors.Join(buffered.Flush(), compressor.Flush()); err != nil {
		return nil, err
	}
	stored.deflated = [][]byte{bytes.Clone(deflated.Bytes())}
	return stored, nil
}

// followedBy returns a longer prefix, which shares this one's bytes. Nothing can follow the last.
func (p *storedPrefix) followedBy(plain []byte, last bool) (*storedPrefix, error) {
	var deflated bytes.Buffer
	if err := flate.StatelessDeflate(&deflated, plain, last, nil); err != nil {
		return nil, err
	}
	longer := *p
	longer.deflated = append(slices.Clip(p.deflated), deflated.Bytes())
	_, err := longer.Write(plain)
	return &longer, err
}

// writeGzip writes the prefix and then rest, compressed.
func (p *storedPrefix) writeGzip(w http.ResponseWriter, rest []byte) error {
	whole, err := p.followedBy(rest, true)
	if err != nil {
		return err
	}
	trailer := binary.LittleEndian.AppendUint32(binary.LittleEndian.AppendUint32(nil, whole.checksum), uint32(whole.size))
	parts := net.Buffers(slices.Concat([][]byte{[]byte(gzipHeader)}, whole.deflated, [][]byte{trailer}))
	length := 0
	for _, part := range parts {
		length += len(part)
	}
	w.Header().Set("Content-Length", strconv.Itoa(length))
	_, err = parts.WriteTo(w)
	return err
}

// writePlain writes the prefix and then rest, as they were. Few ask for this, so the plain bytes are not kept.
func (p *storedPrefix) writePlain(w io.Writer, rest []byte) error {
	deflated := net.Buffers(slices.Clone(p.deflated))
	if _, err := io.CopyN(w, flate.NewReader(&deflated), p.size); err != nil {
		return err
	}
	_, err := w.Write(rest)
	return err
}

func acceptsGzip(header http.Header) bool {
	for coding := range strings.SplitSeq(strings.Join(header.Values("Accept-Encoding"), ","), ",") {
		name, weight, weighted := strings.Cut(strings.ToLower(strings.ReplaceAll(coding, " ", "")), ";q=")
		if name == "gzip" {
			return !weighted || strings.Trim(weight, "0.") != ""
		}
	}
	return false
}
