package text

import (
	"fmt"
	"io"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf16"
	"unicode/utf8"
)

// Visible spells out whatever could move a cursor, reorder a line or hide in it: names and messages are others' text.
func Visible(text string) string {
	return strings.ReplaceAll(escapeUnprintable(text, goEscape), "\n", `\n`)
}

func goEscape(character string) string { return strings.Trim(strconv.QuoteToASCII(character), `"`) }

func jsonEscape(character string) (escaped string) {
	for _, unit := range utf16.Encode([]rune(character)) {
		escaped += fmt.Sprintf(`\u%04x`, unit)
	}
	return escaped
}

// escapeUnprintable passes newlines, and gives escape each other unprintable character and each invalid byte.
func escapeUnprintable(text string, escape func(string) string) string {
	var escaped strings.Builder
	copied := 0
	for i := 0; i < len(text); {
		r, size := utf8.DecodeRuneInString(text[i:])
		if invalid := r == utf8.RuneError && size == 1; invalid || (r != '\n' && !unicode.IsPrint(r)) {
			escaped.WriteString(text[copied:i])
			escaped.WriteString(escape(text[i : i+size]))
			copied = i + size
		}
		i += size
	}
	if copied == 0 {
		return text
	}
	return escaped.String() + text[copied:]
}

// EscapingWriter spells out the unprintable characters of a document. No write may end in the middle of a character.
func EscapingWriter(w io.Writer) io.Writer { return escapingWriter{w, goEscape} }

// escapingWriter applies escapeUnprintable to each write.
type escapingWriter struct {
	out    io.Writer
	escape func(string) string
}

func (w escapingWriter) Write(p []byte) (int, error) {
	if _, err := io.WriteString(w.out, escapeUnprintable(string(p), w.escape)); err != nil {
		return 0, err
	}
	return len(p), nil
}
