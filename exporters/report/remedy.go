package report

import (
	"github.com/podresources/podresources-exporter/collector/snapshot"
	"github.com/podresources/podresources-exporter/collector/words"
	"github.com/podresources/podresources-exporter/exporters/text"
)

// Remedy is a command that resizes a pod or its template, with what a reader should know before running it.
type Remedy struct {
	// Background stands before the command.
	Background []string
	// Lead introduces the command.
	Lead    string
	Command string
	// Cautions say what the command does.
	Cautions []string
}

func remedyOf(advice *snapshot.ResizeAdvice) Remedy {
	if advice == nil {
		return Remedy{}
	}
	if advice.Refusal != "" {
		return Remedy{Background: []string{"There is no command to paste, since the API server refuses the advised size: " + advice.Refusal + "."}}
	}
	return Remedy{Lead: "To resize the pod as advised:", Command: advice.Patch, Cautions: words.LineNotes(advice)}
}

// Remedy has the line that the finding comes with, if any. There is none for a template unless the finding is shown under
// its own pod, whose namespace the line names.
func (f Finding) Remedy() Remedy {
	switch {
	case f.Template == nil:
		return remedyOf(f.Advice)
	case f.Pod == nil || f.Pod.String() != f.Subject:
		return Remedy{}
	}
	return Remedy{
		Lead:     "To give the next pods this one's memory:",
		Command:  words.TemplateCommand(f.Pod.Namespace, f.Template),
		Cautions: words.TemplateNotes(f.Template),
	}
}

// ResizeRemedy has the line of some advice, after the sentences on its room and on the pod's owners. Either may be nil.
func ResizeRemedy(advice *snapshot.ResizeAdvice, status *snapshot.PodStatus) Remedy {
	r := remedyOf(advice)
	if advice != nil {
		r.Background = append(words.DescribeRoom(advice), r.Background...)
	}
	if owners := words.DescribeOwners(status); owners != "" {
		r.Background = append(r.Background, owners)
	}
	return r
}

// WriteRemedy writes a ResizeRemedy as a paragraph of its own.
func WriteRemedy(s *text.Screen, advice *snapshot.ResizeAdvice, status *snapshot.PodStatus) {
	if r := ResizeRemedy(advice, status); len(r.Background) > 0 || r.Command != "" {
		s.Blank()
		r.write(s, text.Indent)
	}
}

func (r Remedy) write(s *text.Screen, margin string) {
	s.Paragraphs(margin, text.TonePlain, r.Background...)
	if r.Command == "" {
		return
	}
	s.Paragraph(margin, text.Plain(r.Lead))
	s.Command(margin+text.Indent, r.Command)
	s.Paragraphs(margin, text.ToneWarn, r.Cautions...)
}
