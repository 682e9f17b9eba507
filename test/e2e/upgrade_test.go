//go:build e2e

package e2e

import (
	"cmp"
	"fmt"
	"os"
	"time"
)

// releasedCommit has the last released chart.
const releasedCommit = "f5c32a4"

// expectQuietUpgrade installs the released chart with a values file, and upgrades it with the same file.
func (c *cluster) expectQuietUpgrade(m monitoring) {
	c.t.Helper()
	const values = "--values=testdata/upgrade-values.yaml"
	dir := c.t.TempDir()
	c.run("git", "-C", "../..", "archive", "--output="+dir+"/chart.tar", releasedCommit, "deploy/chart")
	c.run("tar", "-C", dir, "-xf", dir+"/chart.tar")
	c.helmUpgrade(dir+"/deploy/chart", cmp.Or(os.Getenv("RELEASED_IMAGE"), os.Getenv("IMAGE")), values)
	old := c.awaitExporter()
	m.scrape(c.addressOf(old), old.Name)
	c.note("installed the released chart")

	began := time.Now()
	c.helmUpgrade(chart, os.Getenv("IMAGE"), values, c.ownStateDir())
	c.kubectl("wait", "pod", old.Name, "--for=delete", "--timeout="+patience.String())
	upgraded := c.awaitExporter()
	m.scrape(c.addressOf(upgraded), upgraded.Name)
	m.prometheus.WaitForNone(c.t, "ALERTS")
	fired := m.prometheus.Query(c.t, fmt.Sprintf(`max_over_time(ALERTS{alertstate="firing"}[%.0fs])`, time.Since(began).Seconds()))
	if len(fired) > 0 || upgraded.Labels["team"] != "platform" {
		c.t.Fatalf("the upgraded pod has the labels %v, and these alerts fired: %v", upgraded.Labels, fired)
	}
	c.note("upgraded with the same values file, and no alert fired")
}
