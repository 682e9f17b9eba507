package cluster

import (
	"strings"
	"testing"
)

func TestTextIsCutWhereItReadsLikeACommand(t *testing.T) {
	for _, harmless := range []string{
		"", "kubectl", "kubectl-patch", "Compare them in `kubectl describe node`, then see `inspect NAMESPACE/POD`.", "Read `journalctl -u kubelet`; set `resizePolicy`.", "R&D costs $5",
	} {
		if got := inert(harmless); got != harmless {
			t.Errorf("%q became %q", harmless, got)
		}
	}
	for _, command := range []string{
		"kubectl delete ns a", "Kubectl.exe\tdrain a", "kubectl\u00a0delete", "`kubectl drain a`", "`kubectl get pod --server=a`", "`kubectl get pod; reboot`", "`rm -r a`", "| sh", "$(id)", "${HOME}", "&& reboot",
	} {
		if got := inert("See `check`. " + command); got != "See `check`. "+withheld {
			t.Errorf("%q became %q", command, got)
		}
	}
	if got := inert(strings.Repeat("a", 1<<20)); len(got) > 2*maxTextRunes {
		t.Errorf("%d bytes were kept", len(got))
	}
}
