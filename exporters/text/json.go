package text

import (
	"encoding/json"
	"fmt"
	"io"
)

// WriteJSON also escapes the control and bidi characters that JSON allows, since it is often read in a terminal.
func WriteJSON(w io.Writer, document any) error {
	encoder := json.NewEncoder(escapingWriter{w, jsonEscape})
	encoder.SetIndent("", "  ")
	if err := encoder.Encode(document); err != nil {
		return fmt.Errorf("writing the report: %w", err)
	}
	return nil
}
