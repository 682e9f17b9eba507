package prometheus

import (
	"bytes"
	"encoding/binary"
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

// piece is a part of a response, deflated apart from the others so that it can be replaced alone.
type piece struct {
	deflated []byte
	size     int
	// checksum is the plain bytes' CRC less that of as many zeros, which is what they add to a longer text's.
	checksum uint32
}

// compressor makes pieces with one deflate writer, whose tables are large.
type compressor struct {
	writer *flate.Writer
	buffer bytes.Buffer
	zeros  [4096]byte
}

func newCompressor() *compressor {
	c := &compressor{}
	c.writer, _ = flate.NewWriter(&c.buffer, flate.BestSpeed) // only a wrong level is an error
	return c
}

func (c *compressor) piece(plain []byte) piece {
	if len(plain) == 0 {
		return piece{}
	}
	c.buffer.Reset()
	c.writer.Reset(&c.buffer)
	_, _ = c.writer.Write(plain) // a bytes.Buffer takes everything
	_ = c.writer.Flush()         // which ends on a byte boundary without ending the stream
	return piece{bytes.Clone(c.buffer.Bytes()), len(plain), crc32.ChecksumIEEE(plain) ^ c.afterZeros(0, len(plain))}
}

func (c *compressor) afterZeros(checksum uint32, count int) uint32 {
	for ; count > 0; count -= len(c.zeros) {
		checksum = crc32.Update(checksum, crc32.IEEETable, c.zeros[:min(count, len(c.zeros))])
	}
	return checksum
}

// join returns a prefix and then some pieces, which go in one slice so that a scrape makes few system calls.
func (c *compressor) join(start storedPrefix, pieces ...piece) storedPrefix {
	parts := make([][]byte, len(pieces))
	for i, piece := range pieces {
		parts[i] = piece.deflated
		start.size, start.checksum = start.size+int64(piece.size), c.afterZeros(start.checksum, piece.size)^piece.checksum
	}
	start.deflated = append(slices.Clip(start.deflated), slices.Concat(parts...))
	return start
}

// writeGzip writes the prefix and then rest, compressed.
func (p storedPrefix) writeGzip(w http.ResponseWriter, rest []byte) error {
	var end bytes.Buffer
	if err := flate.StatelessDeflate(&end, rest, true, nil); err != nil {
		return err
	}
	trailer := binary.LittleEndian.AppendUint32(end.Bytes(), crc32.Update(p.checksum, crc32.IEEETable, rest))
	trailer = binary.LittleEndian.AppendUint32(trailer, uint32(p.size+int64(len(rest))))
	parts := net.Buffers(slices.Concat([][]byte{[]byte(gzipHeader)}, p.deflated, [][]byte{trailer}))
	length := 0
	for _, part := range parts {
		length += len(part)
	}
	w.Header().Set("Content-Length", strconv.Itoa(length))
	_, err := parts.WriteTo(w)
	return err
}

// writePlain writes the prefix and then rest, as they were. Few ask for this, so the plain bytes are not kept.
func (p storedPrefix) writePlain(w io.Writer, rest []byte) error {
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
