//go:build e2e

package e2e

import (
	"cmp"
	"fmt"
	"os"
	"time"
)

// firstRelease is the commit of chart 0.1.0.
const firstRelease = "778fac3"

// expectQuietUpgrade installs the first release's chart, and upgrades it with the values that it saved.
func (c *cluster) expectQuietUpgrade(m monitoring) {
	c.t.Helper()
	dir := c.t.TempDir()
	c.run("git", "-C", "../..", "archive", "--output="+dir+"/chart.tar", firstRelease, "deploy/chart")
	c.run("tar", "-C", dir, "-xf", dir+"/chart.tar")
	c.helmUpgrade(dir+"/deploy/chart", cmp.Or(os.Getenv("RELEASED_IMAGE"), os.Getenv("IMAGE")), "--reset-values")
	old := c.awaitExporter()
	m.scrape(c.addressOf(old), old.Name)
	c.note("installed the first release's chart")

	began := time.Now()
	c.helmUpgrade(chart, os.Getenv("IMAGE"), "--reuse-values")
	c.kubectl("wait", "pod", old.Name, "--for=delete", "--timeout="+patience.String())
	upgraded := c.awaitExporter()
	m.scrape(c.addressOf(upgraded), upgraded.Name)
	m.prometheus.WaitForNone(c.t, "ALERTS")
	fired := m.prometheus.Query(c.t, fmt.Sprintf(`max_over_time(ALERTS{alertstate="firing"}[%.0fs])`, time.Since(began).Seconds()))
	if len(fired) > 0 || len(upgraded.Spec.Containers) != 2 {
		c.t.Fatalf("the upgraded pod has %d containers, and these alerts fired: %v", len(upgraded.Spec.Containers), fired)
	}
	c.note("upgraded with its saved values; the pod has a relay, and no alert fired")
}
