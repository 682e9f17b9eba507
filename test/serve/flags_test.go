package serve

import (
	"regexp"
	"strings"
	"testing"

	"github.com/podresources/podresources-exporter/test/harness"
)

func TestCompactSizesKeepEveryStageOfAnOpenResize(t *testing.T) {
	t.Parallel()
	metrics := harness.Start(t, stuckNode(t), "--metrics.sizes=compact").Scrape(t)
	for _, stage := range []string{"desired", "allocated", "actuated", "actual"} {
		name := "podresources_container_" + stage + "_requests"
		if len(metrics.Select(name, "pod=web")) == 0 || (len(metrics.Select(name, "pod=hog")) > 0) != (stage == "allocated") {
			t.Errorf("got:\n%swant the resizing pod at every stage, and the others as allocated only", metrics.Select(name))
		}
	}
}

func TestFlagsAndVariablesTrimTheScrape(t *testing.T) {
	t.Parallel()
	env := []string{"PODRESOURCES_EXPORTER_METRICS_EXCLUDE=_actual_|build_info", "PODRESOURCES_EXPORTER_WEB_DISABLE_EXPORTER_METRICS=true"}
	text := harness.StartWithEnv(t, stuckNode(t), env, "--metrics.max-device-ids=1", "--web.telemetry-path=/m", "--no-source.checkpoints").Get(t, "/m")
	if unwanted := regexp.MustCompile(`(?m)^(go_|process_|\w+_(actual|actuated|checkpoint|build)_).*`).FindString(text); unwanted != "" {
		t.Errorf("the scrape has %s", unwanted)
	}
	metrics, err := harness.ParseMetrics(text)
	harness.Must(t, err)
	harness.Must(t, metrics.Expect(1, "podresources_container_device_info", "pod=straddler"))
	harness.Must(t, metrics.Expect(3, "podresources_container_devices", "pod=straddler", "resource=example.com/gpu"))
	harness.Must(t, metrics.Expect(5+4+6, "podresources_series_dropped")) // of held devices, shares and offered devices
	harness.Must(t, metrics.Expect(0.4, "podresources_container_allocated_requests", "container=app", "resource=cpu"))
}

func TestAutoTakesTheFirstPodSourceThatIsConfigured(t *testing.T) {
	t.Parallel()
	flags := harness.NodeFlags(stuckNode(t))
	for want, flags := range map[string][]string{
		"apiserver": flags,
		"kubelet":   flags[:1],
		"logs":      {flags[0], "--kubelet.root-dir=" + t.TempDir()},
		"none":      nil,
	} {
		if log := harness.Start(t, nil, flags...).Log(); !strings.Contains(log, "pods_source="+want) {
			t.Errorf("with %s, want the source %s; the log is:\n%s", flags, want, log)
		}
	}
}
