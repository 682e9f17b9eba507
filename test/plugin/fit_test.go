package plugin

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/podresources/podresources-exporter/collector/snapshot"
	"github.com/podresources/podresources-exporter/test/harness"
	"github.com/podresources/podresources-exporter/test/harness/recording"
	"github.com/podresources/podresources-exporter/test/harness/standin"
)

func TestFitAnswersForEachNodeAndForAll(t *testing.T) {
	t.Parallel()
	step := recording.MustLoad(t, "1.35.4", "1-steady").PlaceOn(0, "example.com/nic") // the free CPUs are on NUMA 1
	steady := snapshotOf(t, step.StartNode(t), step.RecordedAt)
	in := standin.Start(t, serving(t, "a", steady), serving(t, "b", steady), serving(t, "stuck", recorded(t, "1.35.4", "3-stuck")),
		serving(t, "closed", edited(t, steady, func(snap *snapshot.Snapshot) { snap.NodeSpec.Cordoned = true })))
	expect(t, in, "fit cpu=1 memory=1Gi", 0, "admitted on 2 of 4 nodes", "a fits b fits", "closed does not fit now The node is cordoned", "stuck does not fit now", "shop/web")
	expect(t, in, "fit example.com/gpu=1 -o wide", 1, "admitted on 0", "leave 0 of example.com/gpu, and the pod needs 1. Evicting ml/")
	expect(t, in, "fit cpus=1", 2, `"cpus" is not a resource`)
	expect(t, in, "fit cpu=1 --topology-policy=single", 2, "is not one of none, best-effort")

	file := filepath.Join(t.TempDir(), "web.yaml")
	harness.Must(t, os.WriteFile(file, []byte(`{kind: Service, metadata: {name: web}}
---
{kind: Deployment, metadata: {name: web}, spec: {replicas: 9, template: {spec: {containers: [{resources: {requests: {cpu: 400m}}}]}}}}`), 0o600))
	expect(t, in, "fit -f "+file, 0, "deployment/web", "Of its 9 replicas, 6 would be admitted in all", "a fits 3", "No pod template in service/web")

	harness.Must(t, os.WriteFile(file, []byte(`{kind: Pod, metadata: {name: a}, spec: {containers: [
  {name: a, resources: {limits: {cpu: 1, memory: 1Gi}}}, {name: b, resources: {limits: {cpu: 100m, memory: 64Mi, example.com/nic: 1}}}]}}`), 0o600))
	expect(t, in, "fit --topology-policy=single-numa-node -f "+file, 2, "On 2 nodes it cannot be told", "--topology-scope=pod", "refused")
}
