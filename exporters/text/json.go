package text

import (
	"fmt"
	"io"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	jsonv1 "github.com/go-json-experiment/json/v1"
)

// WriteJSON writes what encoding/json would, without holding several copies of a whole cluster's document. It also
// escapes the control and bidi characters that JSON allows, since it is often read in a terminal.
func WriteJSON(w io.Writer, document any) error {
	encoder := jsontext.NewEncoder(escapingWriter{w, jsonEscape}, jsonv1.DefaultOptionsV1(), jsontext.WithIndent("  "))
	if err := json.MarshalEncode(encoder, document); err != nil {
		return fmt.Errorf("writing the report: %w", err)
	}
	return nil
}
