package clusterreport

import (
	"github.com/podresources/podresources-exporter/collector/words"
	"github.com/podresources/podresources-exporter/exporters/text"
)

// What an exporter would add to each report that the pods alone can give.
const (
	exporterAddsToResizes = "An exporter would add the room on the node, the size that would fit, who would have to leave, " +
		"resizes that only the kubelet's files show, and those that have ended."
	exporterAddsToPod = "An exporter would add the room on the node, the size that would fit, the sizes that the kernel enforces, " +
		"the devices and CPUs that the pod holds, its recent resizes, and most kinds of finding."
)

// noExporter says why a report is from the pods alone.
type noExporter struct {
	Reason string `json:"reason"`
	Remedy string `json:"remedy"`
	Adds   string `json:"exporterWouldAdd"`
}

// ResizesOfPods is Resizes for snapshots that are each made of one pod, with no exporter.
func ResizesOfPods(options Options, reason, remedy string) Cluster {
	return &clusterResizes{options: options, Resizes: []*nodeResize{}, PodsAlone: &noExporter{reason, remedy, exporterAddsToResizes}}
}

// WriteNoExporter follows the report on a pod alone with what an exporter would add, and why none was asked.
func WriteNoExporter(s *text.Screen, reason, remedy string) {
	(&noExporter{reason, remedy, exporterAddsToPod}).write(s)
}

func (n *noExporter) write(s *text.Screen) {
	s.Heading("Not seen without an exporter")
	s.Say(n.Adds)
	s.Explain(text.Indent, words.Advise(words.Sentence(n.Reason), words.Sentence(n.Remedy)))
}
