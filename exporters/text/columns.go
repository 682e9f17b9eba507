package text

import (
	"fmt"
	"slices"
	"strings"

	"github.com/podresources/podresources-exporter/collector/words"
)

// minWrappedWidth is the width below which a column of sentences cannot be read.
const minWrappedWidth = 24

// Table writes a table without its empty columns. To fit the screen it wraps the widest cells at their spaces or, where
// that is not enough, gives each cell a line of its own.
func (s *Screen) Table(t *Table) {
	t = t.WithoutEmptyColumns()
	header := make([]Cell, len(t.Header))
	for i, name := range t.Header {
		header[i] = Faint(Visible(strings.ToUpper(name)))
	}
	for _, row := range t.Rows {
		for i := range row {
			row[i].Text = Visible(words.Clip(row[i].Text, MaxCellRunes))
		}
	}
	room := s.width - len(Indent) - len(columnGap)*(len(header)-1)
	widths, fits := columnWidths(append([][]Cell{header}, t.Rows...), room)
	if fits {
		s.writeRow(header, widths)
	}
	for i, row := range t.Rows {
		if fits {
			s.writeRow(row, widths)
		} else {
			s.writeStacked(header, row, i == 0)
		}
		s.Explain(Indent+Indent, t.explanations[i])
	}
}

// columnWidths narrows the widest column that can be wrapped, again and again, until all have room.
func columnWidths(rows [][]Cell, room int) (widths []int, fits bool) {
	widths = make([]int, len(rows[0]))
	narrowest := slices.Repeat([]int{minWrappedWidth}, len(widths))
	for _, row := range rows {
		for i, c := range row {
			widths[i] = max(widths[i], Width(c.Text))
			if Width(c.Text) > narrowest[i] {
				narrowest[i] = max(narrowest[i], widestWord(c.Text))
			}
		}
	}
	for _, width := range widths {
		room -= width
	}
	for ; room < 0; room++ {
		widest := -1
		for i, width := range widths {
			if width > narrowest[i] && (widest < 0 || width >= widths[widest]) {
				widest = i
			}
		}
		if widest < 0 {
			return nil, false
		}
		widths[widest]--
	}
	return widths, true
}

func widestWord(text string) (widest int) {
	for _, word := range splitWords(text) {
		widest = max(widest, Width(word))
	}
	return widest
}

func (s *Screen) writeRow(row []Cell, widths []int) {
	wrapped := make([][]string, len(row))
	height := 0
	for i, c := range row {
		wrapped[i] = wrapCell(c.Text, widths[i])
		height = max(height, len(wrapped[i]))
	}
	for n := range height {
		var line strings.Builder
		for i, c := range row {
			var part string
			if n < len(wrapped[i]) {
				part = wrapped[i][n]
			}
			line.WriteString(s.paint(part, c.Tone) + strings.Repeat(" ", widths[i]-Width(part)) + columnGap)
		}
		s.write(Indent + line.String())
	}
}

// writeStacked writes each cell that has text beside its column's name. A row with no first cell continues a group.
func (s *Screen) writeStacked(header, row []Cell, isFirst bool) {
	if !isFirst && row[0].Text != "" {
		s.Blank()
	}
	labelWidth := 0
	for _, name := range header {
		labelWidth = max(labelWidth, Width(name.Text))
	}
	labelWidth = min(labelWidth, s.width/2)
	for i, c := range row {
		if c.Text == "" {
			continue
		}
		label := fmt.Sprintf("%s%-*.*s%s", Indent, labelWidth, labelWidth, header[i].Text, columnGap)
		s.writeHanging(label, wrapCell(c.Text, s.width-Width(label)), c.Tone)
	}
}
