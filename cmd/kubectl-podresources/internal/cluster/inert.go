package cluster

import (
	"regexp"
	"strings"

	"github.com/podresources/podresources-exporter/collector/words"
)

const (
	maxTextRunes = 4096
	withheld     = "[the rest reads like a command, and is withheld]"

	// harmlessQuotation is what the exporter's own sentences put in backticks: one word, or a command that only reads,
	// with no long option that could point it elsewhere.
	harmlessQuotation = "`[\\w./=:-]+`|`(?:kubectl (?:get|describe|logs|podresources)|journalctl|inspect)(?: -?\\w[\\w./=-]*)*`"
	commandSyntax     = "[`|]|" + `\$[({]|&&|(?i:kubectl(?:\.exe)?)[\s\pZ\pC]`
)

var quotationOrCommand = regexp.MustCompile("(" + harmlessQuotation + ")|" + commandSyntax)

// inert clips text from a reply, and cuts it where it starts to read like a command. The plugin builds the lines that
// are to be pasted, and no other text may pass for one.
func inert(text string) string {
	if len(text) > maxTextRunes {
		text = strings.Clone(words.Clip(text, maxTextRunes))
	}
	if !strings.ContainsAny(text, "`|$&") && !strings.Contains(strings.ToLower(text), "kubectl") {
		return text
	}
	for _, match := range quotationOrCommand.FindAllStringSubmatchIndex(text, -1) {
		if isHarmless := match[2] >= 0; !isHarmless {
			return text[:match[0]] + withheld
		}
	}
	return text
}
