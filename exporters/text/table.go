package text

import "github.com/podresources/podresources-exporter/collector/snapshot"

// Tone is how a piece of text is set off: a colour in a terminal, a class on the page.
type Tone string

// The tones.
const (
	TonePlain  Tone = ""
	ToneFaint  Tone = "faint"
	ToneStrong Tone = "strong"
	ToneGood   Tone = "good"
	ToneWarn   Tone = "warn"
	ToneBad    Tone = "bad"
)

// Table is shared by the terminal and the page. A row may be shorter than the header.
type Table struct {
	Header []string
	Rows   [][]Cell
	// explanations are by the index of their row.
	explanations map[int]snapshot.Explanation
}

// Cell is a piece of text in one tone.
type Cell struct {
	Text string
	Tone Tone
}

// Plain is for ordinary text.
func Plain(text string) Cell { return Cell{Text: text} }

// PlainCells has a plain cell for each text.
func PlainCells(texts []string) []Cell {
	cells := make([]Cell, len(texts))
	for i, text := range texts {
		cells[i] = Plain(text)
	}
	return cells
}

// Faint is for what matters less.
func Faint(text string) Cell { return Cell{text, ToneFaint} }

// Strong is for names and headings.
func Strong(text string) Cell { return Cell{text, ToneStrong} }

// Good is for what is well.
func Good(text string) Cell { return Cell{text, ToneGood} }

// Warn is for what needs a look.
func Warn(text string) Cell { return Cell{text, ToneWarn} }

// Bad is for a fault.
func Bad(text string) Cell { return Cell{text, ToneBad} }

// NewTable returns a table with no rows.
func NewTable(header ...string) *Table { return &Table{Header: header} }

// Add adds a row.
func (t *Table) Add(cells ...Cell) { t.Rows = append(t.Rows, cells) }

// Explain puts sentences that are too long for a column below the last row, on a screen.
func (t *Table) Explain(e snapshot.Explanation) {
	if t.explanations == nil {
		t.explanations = map[int]snapshot.Explanation{}
	}
	t.explanations[len(t.Rows)-1] = e
}

// AddGroup adds rows that share their leading cells, and shows those once.
func (t *Table) AddGroup(leading []Cell, rows [][]Cell) {
	if len(rows) == 0 {
		t.Add(leading...)
	}
	for i, row := range rows {
		cells := make([]Cell, len(leading), len(leading)+len(row))
		if i == 0 {
			copy(cells, leading)
		}
		t.Add(append(cells, row...)...)
	}
}

// SideBySide makes rows of two columns, which may differ in length.
func SideBySide(left, right []Cell) [][]Cell {
	rows := make([][]Cell, max(len(left), len(right)))
	for i := range rows {
		rows[i] = []Cell{cellAt(left, i), cellAt(right, i)}
	}
	return rows
}

// cellAt returns an empty cell beyond the end.
func cellAt(cells []Cell, i int) Cell {
	if i < len(cells) {
		return cells[i]
	}
	return Cell{}
}

// WithoutEmptyColumns leaves out each column in which no row has text.
func (t *Table) WithoutEmptyColumns() *Table {
	used := make([]bool, len(t.Header))
	for _, row := range t.Rows {
		for i, c := range row {
			used[i] = used[i] || c.Text != ""
		}
	}
	kept := &Table{Rows: make([][]Cell, len(t.Rows)), explanations: t.explanations}
	for i, name := range t.Header {
		if !used[i] {
			continue
		}
		kept.Header = append(kept.Header, name)
		for r, row := range t.Rows {
			kept.Rows[r] = append(kept.Rows[r], cellAt(row, i))
		}
	}
	return kept
}
