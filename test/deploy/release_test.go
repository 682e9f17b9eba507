package deploy

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/podresources/podresources-exporter/test/harness"
)

func TestAReleasedChartNamesItsImageAndItsRunbooks(t *testing.T) {
	const image, runbook = "registry.example:5000/team/exporter:v1.2.3", "https://wiki.example/page?space=a&id=1"
	harness.Program(t, "helm")
	dir := t.TempDir()
	pack := command(t, root+"deploy/package-chart.sh", dir)
	pack.Env = append(os.Environ(), "IMAGE="+image, "RUNBOOK_URL="+runbook)
	output(t, pack)
	archives, err := filepath.Glob(dir + "/*.tgz")
	harness.Must(t, err)

	helm := helmTemplate(t, "prometheus: {rules: {enabled: true}}")
	helm.Args[slices.Index(helm.Args, root+"deploy/chart")] = archives[0]
	chart := output(t, helm)
	for name, text := range map[string]string{"chart": chart, "manifests": read(t, dir+"/manifests.yaml")} {
		expect(t, "containers with the image in the "+name, strings.Count(text, `image: "`+image+`"`), 3)
	}
	for name, text := range map[string]string{"chart": chart, "rules": read(t, dir+"/rules.yaml")} {
		expect(t, "a runbook's link in the "+name, strings.Contains(text, "runbook_url: "+runbook+"#podresizestuck\n"), true)
	}
}
