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

// ResizeRemedy has the line for an open resize, after the sentences on its room and owners.
func ResizeRemedy(pod *snapshot.Pod) Remedy {
	r := remedyOf(pod.Resize.Advice)
	if pod.Resize.Advice != nil {
		r.Background = append(words.DescribeRoom(pod.Resize.Advice), r.Background...)
	}
	if owners := words.DescribeOwners(pod.Status); owners != "" {
		r.Background = append(r.Background, owners)
	}
	return r
}

// WriteAdvice writes the remedy of a pod's open resize as a paragraph of its own.
func WriteAdvice(s *text.Screen, pod *snapshot.Pod) {
	if r := ResizeRemedy(pod); len(r.Background) > 0 || r.Command != "" {
		s.Blank()
		r.write(s, text.Indent)
	}
}

// WriteRemedy is WriteAdvice for advice that stands alone. It may be nil.
func WriteRemedy(s *text.Screen, advice *snapshot.ResizeAdvice) {
	WriteAdvice(s, &snapshot.Pod{Resize: &snapshot.Resize{Advice: advice}})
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
