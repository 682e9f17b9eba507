package words

import "github.com/podresources/podresources-exporter/collector/snapshot"

// SourceRemedy says what to change about a source that has not given some fact. The sources are a snapshot's.
func SourceRemedy(sources []snapshot.Source, name snapshot.SourceName) string {
	source := snapshot.FindSource(sources, name)
	switch {
	case source.Failure != nil:
		return Sentence(source.Failure.Error())
	case name == snapshot.SourcePods:
		return "The exporter needs --pods.source=apiserver or kubelet for that."
	case source.Name != "":
		return "That source answers, but does not tell this."
	case name == snapshot.SourceNode:
		return "The exporter needs --pods.source=apiserver for that, and permission to get nodes."
	case name == snapshot.SourceConfig:
		return "The exporter needs --kubelet.url for that."
	case name == snapshot.SourceCheckpoints:
		return "The exporter needs --source.checkpoints for that."
	default:
		return "That source is off."
	}
}
