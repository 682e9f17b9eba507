package text

import (
	"slices"
	"strings"
	"unicode/utf8"
)

// Width is the number of columns that text takes.
func Width(text string) int { return utf8.RuneCountInString(text) }

// splitWords takes what stands between backticks for one word, since that is a command or a name to copy.
func splitWords(text string) []string {
	var split []string
	fields := strings.Fields(text)
	for len(fields) > 0 {
		count := 1
		if hasOddBackticks(fields[0]) {
			count += slices.IndexFunc(fields[1:], hasOddBackticks) + 1
		}
		split = append(split, strings.Join(fields[:count], " "))
		fields = fields[count:]
	}
	return split
}

func hasOddBackticks(field string) bool { return strings.Count(field, "`")%2 == 1 }

// wrap fills lines with words. A word that is wider than a line has one to itself.
func wrap(words []string, width int) (lines []string) {
	for _, word := range words {
		last := len(lines) - 1
		if last >= 0 && Width(lines[last])+1+Width(word) <= width {
			lines[last] += " " + word
		} else {
			lines = append(lines, word)
		}
	}
	return lines
}

// wrapCell is wrap for a table, which cuts a word that is wider than a line.
func wrapCell(text string, width int) []string {
	if Width(text) <= width {
		return []string{text}
	}
	var lines []string
	for _, line := range wrap(splitWords(text), width) {
		for part := range slices.Chunk([]rune(line), width) {
			lines = append(lines, string(part))
		}
	}
	return lines
}
