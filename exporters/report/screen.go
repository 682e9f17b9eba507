package report

import (
	"bufio"
	"fmt"
	"io"
	"strings"
	"unicode/utf8"

	"github.com/podresources/podresources-exporter/collector/snapshot"
	"github.com/podresources/podresources-exporter/internal/words"
)

const (
	screenWidth = 100
	indent      = "  "
	columnGap   = "  "
	// The longest namespace and pod name fit.
	maxCellRunes = 320
)

// screen lays out text for a terminal. All text passes through visible here, so callers need not think of it.
type screen struct {
	out   *bufio.Writer
	color bool
}

func newScreen(w io.Writer, options Options) *screen {
	return &screen{bufio.NewWriter(w), options.Color}
}

// close returns the first error of any write.
func (s *screen) close() error {
	if err := s.out.Flush(); err != nil {
		return fmt.Errorf("writing the report: %w", err)
	}
	return nil
}

func (s *screen) paint(text string, t tone) string {
	if !s.color || t == "" || strings.TrimSpace(text) == "" {
		return text
	}
	var code string
	switch t {
	case toneStrong:
		code = "1"
	case toneFaint:
		code = "2"
	case toneBad:
		code = "31"
	case toneGood:
		code = "32"
	case toneWarn:
		code = "33"
	}
	return "\x1b[" + code + "m" + text + "\x1b[0m"
}

func (s *screen) write(line string) { _, _ = s.out.WriteString(strings.TrimRight(line, " ") + "\n") }

// line writes the cells end to end.
func (s *screen) line(cells ...cell) {
	var line strings.Builder
	for _, c := range cells {
		line.WriteString(s.paint(visible(words.Clip(c.Text, maxCellRunes)), c.Tone))
	}
	s.write(line.String())
}

func (s *screen) blank() { s.write("") }

func (s *screen) heading(title string) {
	s.blank()
	s.line(cell{title, toneStrong})
}

func (s *screen) say(text string) { s.paragraph(indent, plain(text)) }

func (s *screen) note(text string) { s.paragraph(indent, faint(text)) }

// paragraph wraps the text, and hangs its later lines under the end of the label. Empty text writes nothing.
func (s *screen) paragraph(label string, text cell) {
	var line string
	flush := func() {
		s.write(s.paint(label, toneFaint) + s.paint(line, text.Tone))
		label, line = strings.Repeat(" ", width(label)), ""
	}
	for word := range strings.FieldsSeq(words.Clip(text.Text, 2*words.MaxMessageRunes)) {
		word = visible(word)
		if line != "" && width(label)+width(line)+1+width(word) > screenWidth {
			flush()
		}
		if line != "" {
			line += " "
		}
		line += word
	}
	if line != "" {
		flush()
	}
}

func (s *screen) table(t *table) {
	t = t.withoutEmptyColumns()
	header := make([]cell, len(t.Header))
	for i, name := range t.Header {
		header[i] = faint(strings.ToUpper(name))
	}
	rows := append([][]cell{header}, t.Rows...)
	widths := make([]int, len(header))
	for _, row := range rows {
		for i := range row {
			row[i].Text = visible(words.Clip(row[i].Text, maxCellRunes))
			widths[i] = max(widths[i], width(row[i].Text))
		}
	}
	for _, row := range rows {
		var line strings.Builder
		for i, c := range row {
			line.WriteString(s.paint(c.Text, c.Tone) + strings.Repeat(" ", widths[i]-width(c.Text)) + columnGap)
		}
		s.write(indent + line.String())
	}
}

// tableOr writes the table, or the sentence if it has no rows.
func (s *screen) tableOr(t *table, sentence string) {
	if len(t.Rows) == 0 {
		s.say(sentence)
		return
	}
	s.table(t)
}

// explain writes what happened, the kubelet's own words and what to do.
func (s *screen) explain(margin string, e snapshot.Explanation) {
	s.paragraph(margin, plain(e.Summary))
	s.paragraph(margin+"Kubelet: ", plain(e.Message))
	s.paragraph(margin+"Next: ", plain(e.NextStep))
}

func width(text string) int { return utf8.RuneCountInString(text) }
