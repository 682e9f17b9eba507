package report

// tone is how a piece of text is set off: a colour in a terminal, a class on the page.
type tone string

const (
	toneFaint  tone = "faint"
	toneStrong tone = "strong"
	toneGood   tone = "good"
	toneWarn   tone = "warn"
	toneBad    tone = "bad"
)

// table is shared by the terminal and the page. A row may be shorter than the header.
type table struct {
	Header []string
	Rows   [][]cell
}

type cell struct {
	Text string
	Tone tone
}

func plain(text string) cell { return cell{Text: text} }

func faint(text string) cell { return cell{text, toneFaint} }

func newTable(header ...string) *table { return &table{Header: header} }

func (t *table) add(cells ...cell) { t.Rows = append(t.Rows, cells) }

// addGroup adds rows that share their leading cells, and shows those once.
func (t *table) addGroup(leading []cell, rows [][]cell) {
	if len(rows) == 0 {
		t.add(leading...)
	}
	for i, row := range rows {
		cells := make([]cell, len(leading), len(leading)+len(row))
		if i == 0 {
			copy(cells, leading)
		}
		t.add(append(cells, row...)...)
	}
}

// withoutEmptyColumns leaves out each column in which no row has text.
func (t *table) withoutEmptyColumns() *table {
	used := make([]bool, len(t.Header))
	for _, row := range t.Rows {
		for i, c := range row {
			used[i] = used[i] || c.Text != ""
		}
	}
	kept := &table{Rows: make([][]cell, len(t.Rows))}
	for i, name := range t.Header {
		if !used[i] {
			continue
		}
		kept.Header = append(kept.Header, name)
		for r, row := range t.Rows {
			var c cell
			if i < len(row) {
				c = row[i]
			}
			kept.Rows[r] = append(kept.Rows[r], c)
		}
	}
	return kept
}
