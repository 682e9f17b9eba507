package prometheus

import (
	"bytes"
	"encoding/binary"
	"hash/crc32"
	"net"
	"net/http"
	"strconv"
	"strings"

	"github.com/klauspost/compress/flate"
	"github.com/klauspost/compress/gzip"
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

// begin drops what was written, and goes on from a prefix. room is how many deflated bytes are expected.
func (c *compressor) begin(start storedPrefix, room int) {
	c.deflated = *bytes.NewBuffer(make([]byte, 0, room*17/16))
	c.writer.ResetDict(&c.deflated, nil)
	c.next = start
}

// Write never fails, as a bytes.Buffer takes everything.
func (c *compressor) Write(plain []byte) (int, error) {
	c.count(plain)
	return c.writer.Write(plain)
}

func (c *compressor) count(plain []byte) {
	c.next.size += int64(len(plain))
	c.next.checksum = crc32.Update(c.next.checksum, crc32.IEEETable, plain)
}

// addPiece adds parts that follow context, and returns them deflated. known is what it returned for the same, or nil.
func (c *compressor) addPiece(context []byte, parts [][]byte, known []byte) []byte {
	start := c.deflated.Len()
	for _, part := range parts {
		c.count(part)
	}
	if known != nil {
		c.deflated.Write(known)
		return c.deflated.Bytes()[start:]
	}
	c.writer.ResetDict(&c.deflated, context)
	for _, part := range parts {
		_, _ = c.writer.Write(part)
	}
	_ = c.writer.Flush() // which ends on a byte boundary without ending the stream
	return c.deflated.Bytes()[start:]
}

// prefix returns the pieces that were added.
func (c *compressor) prefix() storedPrefix {
	c.next.deflated = c.deflated.Bytes()
	return c.next
}

// member returns the start and all that was written since, as the parts of a gzip member.
func (c *compressor) member() net.Buffers {
	_ = c.writer.Close()
	end := binary.LittleEndian.AppendUint32(c.deflated.Bytes(), c.next.checksum)
	end = binary.LittleEndian.AppendUint32(end, uint32(c.next.size))
	return net.Buffers{[]byte(gzipHeader), c.next.deflated, end}
}

// send writes a gzip member as the request accepts it. Few ask for plain bytes, so those are not kept.
func send(w http.ResponseWriter, r *http.Request, member net.Buffers) error {
	if !acceptsGzip(r.Header) {
		plain, err := gzip.NewReader(&member)
		if err == nil {
			_, err = plain.WriteTo(w)
		}
		return err
	}
	length := 0
	for _, part := range member {
		length += len(part)
	}
	w.Header().Set("Content-Encoding", "gzip")
	w.Header().Set("Content-Length", strconv.Itoa(length))
	_, err := member.WriteTo(w)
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
