package prometheus

import (
	"bytes"
	"encoding/binary"
	"hash/crc32"
	"io"
	"net"
	"net/http"
	"strconv"
	"strings"

	"github.com/klauspost/compress/flate"
)

// gzipHeader says: deflate, with no name, time or system (RFC 1952).
const gzipHeader = "\x1f\x8b\x08\x00\x00\x00\x00\x00\x00\xff"

// storedPrefix is the start of a response, kept as deflate blocks that more can follow. The whole is then one gzip
// member; two members would be simpler, but many clients read only the first.
type storedPrefix struct {
	deflated []byte
	size     int64
	checksum uint32
}

// compressor makes one storedPrefix after another, and the end of each response, with one deflate writer. Its tables are large.
type compressor struct {
	writer   *flate.Writer
	deflated bytes.Buffer
	next     storedPrefix
}

func newCompressor() *compressor {
	c := &compressor{}
	c.writer, _ = flate.NewWriter(&c.deflated, flate.BestSpeed) // only a wrong level is an error
	return c
}

func (c *compressor) add(plain []byte) {
	_, _ = c.writer.Write(plain) // a bytes.Buffer takes everything
	c.next.size, c.next.checksum = c.next.size+int64(len(plain)), crc32.Update(c.next.checksum, crc32.IEEETable, plain)
}

// begin lets the next storedPrefix go on from start, with room to be about as large as the last.
func (c *compressor) begin(start, last storedPrefix) {
	c.deflated.Grow(len(last.deflated) * 17 / 16)
	c.deflated.Write(start.deflated)
	c.next = start
}

// finish returns the start and all that was added to it.
func (c *compressor) finish() storedPrefix {
	_ = c.writer.Flush() // which ends on a byte boundary without ending the stream
	return storedPrefix{c.takeDeflated(), c.next.size, c.next.checksum}
}

// gzipEnd returns what follows a prefix in a gzip member: rest, compressed, and the trailer.
func (c *compressor) gzipEnd(prefix storedPrefix, rest []byte) []byte {
	_, _ = c.writer.Write(rest)
	_ = c.writer.Close()
	end := binary.LittleEndian.AppendUint32(c.takeDeflated(), crc32.Update(prefix.checksum, crc32.IEEETable, rest))
	return binary.LittleEndian.AppendUint32(end, uint32(prefix.size+int64(len(rest))))
}

func (c *compressor) takeDeflated() []byte {
	deflated := c.deflated.Bytes()
	c.deflated = bytes.Buffer{}
	c.writer.Reset(&c.deflated)
	return deflated
}

// writeGzip writes the prefix and then what gzipEnd has made.
func (p storedPrefix) writeGzip(w http.ResponseWriter, end []byte) error {
	parts := net.Buffers{[]byte(gzipHeader), p.deflated, end}
	w.Header().Set("Content-Length", strconv.Itoa(len(gzipHeader)+len(p.deflated)+len(end)))
	_, err := parts.WriteTo(w)
	return err
}

// writePlain writes the prefix and then rest, as they were. Few ask for this, so the plain bytes are not kept.
func (p storedPrefix) writePlain(w io.Writer, rest []byte) error {
	if _, err := io.CopyN(w, flate.NewReader(bytes.NewReader(p.deflated)), p.size); err != nil {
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
