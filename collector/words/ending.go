package words

import "github.com/podresources/podresources-exporter/collector/snapshot"

// Ending returns a phrase for each thing that is known of how a resize ended. It names pods of any namespace.
func Ending(ending snapshot.Ending) []string {
	return endingPhrases(ending, Pods(ending.Preempted))
}

// EndingInNamespace is Ending for someone who may see the resized pod alone. It only counts the others.
func EndingInNamespace(ending snapshot.Ending) []string {
	return endingPhrases(ending, Counted(len(ending.Preempted), "pod")+" of lower priority")
}

func endingPhrases(ending snapshot.Ending, preempted string) []string {
	var phrases []string
	switch ending.EndedBy {
	case snapshot.PodEvicted, snapshot.PodPreempted, snapshot.PodDeleted:
		phrases = append(phrases, "its pod was "+string(ending.EndedBy))
	case snapshot.PodFinished:
		phrases = append(phrases, "its pod finished")
	}
	if blocked := ending.BlockedBy; blocked.State != "" {
		phrase := "it had been " + string(blocked.State)
		if blocked.State == snapshot.Error {
			phrase = "it had been failing"
		}
		if blocked.Cause != "" && blocked.Cause != snapshot.CauseUnknown {
			phrase += " (" + string(blocked.Cause) + ")"
		}
		phrases = append(phrases, phrase)
	}
	if len(ending.Preempted) > 0 {
		phrases = append(phrases, "while it waited, the scheduler preempted "+preempted)
	}
	return phrases
}
