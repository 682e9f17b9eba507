package text

import (
	"encoding/json"
	"fmt"
	"io"
)

// JSONEscapingWriter escapes the control and bidi characters that JSON allows, since it is often read in a terminal.
// It is for JSON that is written a token or more at a time.
func JSONEscapingWriter(w io.Writer) io.Writer { return escapingWriter{w, jsonEscape} }

// WriteJSON writes an indented document through a JSONEscapingWriter.
func WriteJSON(w io.Writer, document any) error {
	encoder := json.NewEncoder(JSONEscapingWriter(w))
	encoder.SetIndent("", "  ")
	if err := encoder.Encode(document); err != nil {
		return fmt.Errorf("writing the report: %w", err)
	}
	return nil
}
