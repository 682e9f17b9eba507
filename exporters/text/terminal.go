package text

import (
	"io"
	"os"

	"golang.org/x/term"
)

const (
	// widthWithoutTerminal bounds a table in a pipe or a file.
	widthWithoutTerminal = 160
	// minWidth leaves room for text beside the longest label.
	minWidth = 30
)

// IsTerminal reports whether a file is a terminal that can move its cursor.
func IsTerminal(file *os.File) bool {
	return term.IsTerminal(int(file.Fd())) && os.Getenv("TERM") != "dumb"
}

// ShowsColor reports whether a file is a terminal whose user wants colours.
func ShowsColor(file *os.File) bool { return IsTerminal(file) && os.Getenv("NO_COLOR") == "" }

// widthOf returns the columns of the terminal that w is. One that was never given a size has 0, and counts as none.
func widthOf(w io.Writer) int {
	file, isFile := w.(*os.File)
	if !isFile {
		return widthWithoutTerminal
	}
	columns, _, err := term.GetSize(int(file.Fd()))
	if err != nil || columns == 0 {
		return widthWithoutTerminal
	}
	return max(columns, minWidth)
}
