package text

import "io"

// JSONEscapingWriter escapes as WriteJSON does, for JSON that is written a token or more at a time.
func JSONEscapingWriter(w io.Writer) io.Writer { return escapingWriter{w, jsonEscape} }
