package manifest

import (
	"bufio"
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"

	yamlnodes "go.yaml.in/yaml/v3"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
	"k8s.io/apimachinery/pkg/util/yaml"
	yamljson "sigs.k8s.io/yaml"
)

// The limits of a file. Both count what YAML aliases expand to.
const (
	maxFileBytes = 4 << 20
	// maxEntries bounds the keys and list items, each of which costs a parser hundreds of bytes however short it is.
	maxEntries = 200_000
)

var (
	errTooLarge       = errors.New("it is larger than the limit of 4 MiB, with its aliases written out; give the one workload's manifest")
	errTooManyEntries = errors.New("it has more than the limit of 200,000 keys and list items, with its aliases written out; give the one workload's manifest")
)

// readDocuments calls visit with each YAML or JSON document that is not empty, as JSON.
func readDocuments(name string, file io.Reader, visit func(number int, document []byte) error) error {
	text, err := io.ReadAll(io.LimitReader(transform.NewReader(file, unicode.BOMOverride(transform.Nop)), maxFileBytes+1))
	left := budget{bytes: maxFileBytes, entries: maxEntries}
	if err == nil {
		err = left.spend(len(text), mostEntries(text))
	}
	if err != nil {
		return fmt.Errorf("%s: %w", name, err)
	}
	parts := yaml.NewYAMLReader(bufio.NewReader(bytes.NewReader(text)))
	number := 1
	for {
		part, err := parts.Read()
		if errors.Is(err, io.EOF) {
			return nil
		}
		var documents [][]byte
		if err == nil {
			documents, err = toJSON(part, &left)
		}
		if err != nil {
			return fmt.Errorf("%s, document %d: %w", name, number, err)
		}
		for _, document := range documents {
			if string(document) == "null" {
				continue
			}
			if err := visit(number, document); err != nil {
				return fmt.Errorf("%s, document %d: %w", name, number, err)
			}
			number++
		}
	}
}

// toJSON converts the text between two "---" lines, which is one YAML document or several JSON ones.
func toJSON(part []byte, left *budget) (documents [][]byte, err error) {
	for stream := json.NewDecoder(bytes.NewReader(part)); err == nil; {
		var document json.RawMessage
		if err = stream.Decode(&document); err == nil {
			documents = append(documents, document)
			err = left.spend(0, 1)
		}
	}
	switch {
	case errors.Is(err, io.EOF):
		return documents, nil
	case errors.Is(err, errTooManyEntries), len(documents) > 0 && yaml.IsJSONBuffer(part) && !bytes.Contains(part, []byte("#")):
		return nil, err // as YAML, all but the first would be dropped in silence
	}
	if bytes.Contains(part, []byte("*")) {
		var root yamlnodes.Node
		if err = yamlnodes.Unmarshal(part, &root); err == nil {
			err = left.spendOnAliases(&root, 0)
		}
		if err != nil {
			return nil, err
		}
	}
	document, err := yamljson.YAMLToJSON(part)
	return [][]byte{document}, err
}

// mostEntries counts, without parsing, the marks that can start a key or a list item.
func mostEntries(text []byte) (count int) {
	for i, mark := range text {
		beforeSpace := i+1 == len(text) || text[i+1] <= ' ' || text[i+1] >= 0x80 // YAML has line breaks beyond ASCII
		if mark == ',' || mark == '[' || mark == '{' || (beforeSpace && (mark == ':' || mark == '-' || mark == '?')) {
			count++
		}
	}
	return count
}

// budget is what is left of a file's limits.
type budget struct{ bytes, entries int }

func (b *budget) spend(bytes, entries int) error {
	b.bytes -= bytes
	b.entries -= entries
	switch {
	case b.bytes < 0:
		return errTooLarge
	case b.entries < 0:
		return errTooManyEntries
	}
	return nil
}

// spendOnAliases charges for every copy that an alias makes. The depth is the number of aliases that led to the node.
func (b *budget) spendOnAliases(node *yamlnodes.Node, depth int) error {
	const maxDepth = 32
	if depth > maxDepth {
		return fmt.Errorf("line %d: an alias contains itself, or aliases nest deeper than the limit of %d", node.Line, maxDepth)
	}
	if depth > 0 {
		if err := b.spend(len(node.Value), 1); err != nil {
			return err
		}
	}
	if node.Alias != nil {
		return b.spendOnAliases(node.Alias, depth+1)
	}
	for _, child := range node.Content {
		if err := b.spendOnAliases(child, depth); err != nil {
			return err
		}
	}
	return nil
}
