package clusterreport

import (
	"strings"
	"testing"

	"github.com/podresources/podresources-exporter/exporters/report"
)

func TestAPreviewOfNoPodIsNotClean(t *testing.T) {
	for want, options := range map[string]Options{"Check --namespace": {}, `"workloads": []`: {Options: report.Options{JSON: true}}} {
		var said strings.Builder
		exitCode, err := NewResizable(options).Write(&said, nil)
		if err != nil || exitCode != report.ExitCouldNotLook || !strings.Contains(said.String(), want) {
			t.Errorf("want %q; got exit code %d, %v and:\n%s", want, exitCode, err, &said)
		}
	}
}
