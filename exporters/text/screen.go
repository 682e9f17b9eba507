// Package text lays out lines and tables for a terminal or a page, and escapes what others wrote.
package text

import (
	"bufio"
	"fmt"
	"io"
	"strings"

	"github.com/podresources/podresources-exporter/collector/snapshot"
	"github.com/podresources/podresources-exporter/collector/words"
)

// The layout of a screen.
const (
	// maxTextWidth keeps a paragraph easy to read on a wide screen.
	maxTextWidth = 100
	Indent       = "  "
	columnGap    = "  "
	// MaxCellRunes has room for the longest namespace and pod name.
	MaxCellRunes = 320
)

// Screen lays out text for a terminal. All text passes through Visible here, so callers need not think of it.
type Screen struct {
	out   *bufio.Writer
	color bool
	width int
}

// NewScreen returns a screen that writes to w, with ANSI colours if color is set. It is as wide as the terminal
// that w is, or 160 columns.
func NewScreen(w io.Writer, color bool) *Screen {
	return &Screen{out: bufio.NewWriter(w), color: color, width: widthOf(w)}
}

// TextWidth is the most columns that a paragraph takes.
func (s *Screen) TextWidth() int { return min(s.width, maxTextWidth) }

// Close returns the first error of any write.
func (s *Screen) Close() error {
	if err := s.out.Flush(); err != nil {
		return fmt.Errorf("writing the report: %w", err)
	}
	return nil
}

func (s *Screen) paint(text string, t Tone) string {
	if !s.color || t == TonePlain || strings.TrimSpace(text) == "" {
		return text
	}
	codes := map[Tone]string{ToneStrong: "1", ToneFaint: "2", ToneBad: "31", ToneGood: "32", ToneWarn: "33"}
	return "\x1b[" + codes[t] + "m" + text + "\x1b[0m"
}

func (s *Screen) write(line string) { _, _ = s.out.WriteString(strings.TrimRight(line, " ") + "\n") }

// Line writes the cells end to end.
func (s *Screen) Line(cells ...Cell) {
	var line strings.Builder
	for _, c := range cells {
		line.WriteString(s.paint(Visible(words.Clip(c.Text, MaxCellRunes)), c.Tone))
	}
	s.write(line.String())
}

// Blank writes an empty line.
func (s *Screen) Blank() { s.write("") }

// Heading starts a section, which may have no title.
func (s *Screen) Heading(title string) {
	s.Blank()
	if title != "" {
		s.Line(Strong(title))
	}
}

// Say writes an indented paragraph for each text.
func (s *Screen) Say(texts ...string) { s.Paragraphs(Indent, TonePlain, texts...) }

// Command writes a command on one line, neither wrapped nor cut, so that it can be copied.
func (s *Screen) Command(margin, command string) { s.write(margin + Visible(command)) }

// Note is Say for what matters less.
func (s *Screen) Note(texts ...string) { s.Paragraphs(Indent, ToneFaint, texts...) }

// Paragraphs writes a Paragraph for each text.
func (s *Screen) Paragraphs(margin string, tone Tone, texts ...string) {
	for _, text := range texts {
		s.Paragraph(margin, Cell{text, tone})
	}
}

// Paragraph wraps the text, and hangs its later lines under the end of the label. Empty text writes nothing.
func (s *Screen) Paragraph(label string, text Cell) {
	split := splitWords(words.Clip(text.Text, 2*words.MaxMessageRunes))
	for i, word := range split {
		split[i] = Visible(word)
	}
	s.writeHanging(label, wrap(split, s.TextWidth()-Width(label)), text.Tone)
}

func (s *Screen) writeHanging(label string, lines []string, tone Tone) {
	for _, line := range lines {
		s.write(s.paint(label, ToneFaint) + s.paint(line, tone))
		label = strings.Repeat(" ", Width(label))
	}
}

// NotesUnder writes a section that has only notes. With none it writes nothing.
func (s *Screen) NotesUnder(title string, notes ...string) {
	if len(notes) > 0 {
		s.Heading(title)
		s.Note(notes...)
	}
}

// Explain writes what happened, the kubelet's own words and what to do.
func (s *Screen) Explain(margin string, e snapshot.Explanation) {
	s.Paragraph(margin, Plain(e.Summary))
	s.Paragraph(margin+"Kubelet: ", Plain(e.Message))
	s.Paragraph(margin+"Next: ", Plain(e.NextStep))
}
