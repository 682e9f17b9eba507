package text

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"

	"github.com/go-json-experiment/json/jsontext"
)

// maxImplicitKeyBytes is below the 1,024 characters past which YAML wants a key marked with "?".
const maxImplicitKeyBytes = 1000

// JSONToYAML converts one JSON value as it reads it. YAML libraries hold the whole document, at dozens of times its
// size, and fold a long command over several lines.
func JSONToYAML(w io.Writer, asJSON io.Reader) error {
	y := yamlWriter{jsontext.NewDecoder(asJSON, jsontext.AllowDuplicateNames(true)), bufio.NewWriter(w)}
	if err := errors.Join(y.value("", "", ""), y.out.Flush()); err != nil {
		return fmt.Errorf("writing YAML: %w", err)
	}
	return nil
}

type yamlWriter struct {
	in  *jsontext.Decoder
	out *bufio.Writer
}

// value writes the next value on a line that is begun. Before a collection goes the gap, and before a scalar the space.
// The collection's later lines start with the margin.
func (y yamlWriter) value(space, gap, margin string) error {
	token, err := y.in.ReadToken()
	if err != nil {
		return err
	}
	switch kind := token.Kind(); kind {
	case '{', '[':
		return y.collection(kind == '{', space, gap, margin)
	case '"':
		_, err = y.out.WriteString(space + yamlString(token.String()) + "\n")
	default:
		_, err = y.out.WriteString(space + token.String() + "\n")
	}
	return err
}

func (y yamlWriter) collection(isObject bool, space, gap, margin string) (err error) {
	end, empty, entry := jsontext.Kind(']'), "[]", y.item
	if isObject {
		end, empty, entry = '}', "{}", y.member
	}
	if y.in.PeekKind() == end {
		_, err = y.out.WriteString(space + empty + "\n")
	}
	for start := gap; err == nil && y.in.PeekKind() != end; start = margin {
		_, _ = y.out.WriteString(start) // the error comes again with the next write
		err = entry(margin)
	}
	if err == nil {
		_, err = y.in.ReadToken()
	}
	return err
}

func (y yamlWriter) item(margin string) error {
	_ = y.out.WriteByte('-')
	return y.value(" ", " ", margin+Indent)
}

func (y yamlWriter) member(margin string) error {
	name, err := y.in.ReadToken()
	if err != nil {
		return err
	}
	key := yamlString(name.String())
	if len(key) > maxImplicitKeyBytes {
		key = "? " + key + "\n" + margin
	}
	_, _ = y.out.WriteString(key + ":")
	if y.in.PeekKind() != '[' { // kubectl does not indent a list under its key
		margin += Indent
	}
	return y.value(" ", "\n"+margin, margin)
}

// yamlString quotes whatever YAML could read as anything but that string. Go's escapes are all YAML's too.
func yamlString(text string) string {
	lower := strings.ToLower(text)
	startsWithLetter := text != "" && lower[0] >= 'a' && lower[0] <= 'z'
	isPrintableASCII := !strings.ContainsFunc(text, func(r rune) bool { return r < ' ' || r > '~' })
	hasSyntax := strings.Contains(text+" ", ": ") || strings.Contains(text, " #") || strings.HasSuffix(text, " ")
	isKeyword := slices.Contains([]string{"y", "n", "yes", "no", "on", "off", "true", "false", "null"}, lower)
	if !startsWithLetter || !isPrintableASCII || hasSyntax || isKeyword {
		return strconv.Quote(text)
	}
	return text
}
