package manifest

import (
	"cmp"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"

	"github.com/podresources/podresources-exporter/collector/kubelet/admission"
	"github.com/podresources/podresources-exporter/collector/snapshot"
)

const deployment = `apiVersion: apps/v1
kind: Deployment
metadata: {name: web}
spec:
  template:
    spec:
      overhead: {cpu: 10m}
      initContainers:
      - {name: proxy, restartPolicy: Always, resources: {requests: {cpu: 0.5}}}
      - {name: migrate, resources: {limits: {cpu: 3}}}
      containers:
      - {name: app, resources: {limits: {cpu: 2, memory: 1Gi}}}
`

func TestAManifestAsPeopleSaveIt(t *testing.T) {
	utf16, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(deployment)
	if err != nil {
		t.Fatal(err)
	}
	const asJSON = `{"kind": "List", "items": [{"kind": "Deployment", "metadata": {"name": "web"}, "spec": {"template": {"spec": {
	"containers": [{"resources": {"requests": {"cpu": "3510m", "memory": 1073741824}}}]}}}}]}`
	for name, text := range map[string]string{
		"plain": deployment, "with a BOM and CRLF": "\ufeff" + strings.ReplaceAll(deployment, "\n", "\r\n"), "UTF-16": utf16, "a list in JSON": asJSON,
		"after other JSON": `{"kind": "Service"}` + "\n" + asJSON,
		"with an alias":    strings.NewReplacer("metadata: {name: web}", "metadata: {name: web, labels: &size {memory: 1Gi}}", "memory: 1Gi}}}", "<<: *size}}}").Replace(deployment),
		"among others":     "---\n# nothing\n---\nkind: Service\nspec: {template: 3}\n---\n" + deployment + "---\n",
	} {
		question, err := Read(nil, "-", strings.NewReader(text))
		if err != nil || len(question.Pods) != 1 || question.Pods[0].Name != "deployment/web" {
			t.Fatalf("%s: got %+v and %v", name, question, err)
		}
		// A node that has nothing shows the pod's totals as what it lacks.
		bare := &snapshot.Snapshot{State: &snapshot.State{HasPodStatus: true, Allocatable: &snapshot.Holding{}, NodeAllocatable: snapshot.Quantities{{Resource: "pods", Amount: 1}}}}
		if lacks := admission.Fit(bare, &question.Pods[0], admission.Settings{}).NUMANodes[0].Lacks; fmt.Sprint(lacks) != "[{cpu 3510 0 true} {memory 1073741824 0 true}]" {
			t.Errorf("%s: it asks for %v", name, lacks)
		}
	}
}

func TestAMalformedQuestionIsNamed(t *testing.T) {
	for question, want := range map[string]string{
		"":                    "give either",
		"cpu":                 `"cpu" is not RESOURCE=AMOUNT`,
		"cpus=2":              `"cpus" is not a resource`,
		"memory=2GB":          `memory="2GB"`,
		"cpu=-1":              `cpu="-1"`,
		"cpu=1e999999999":     `cpu="1e999999999"`,
		"cpu=1 cpu=2":         "twice",
		"example.com/gpu=0.5": "whole numbers",
	} {
		if _, err := Read(strings.Fields(question), "", nil); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %s", question, err, want)
		}
	}
	edited := func(from, to string) string { return strings.Replace(deployment, from, to, 1) }
	for text, want := range map[string]string{
		"kind: Service":              `has no Pod, and no workload with a pod template that lists containers; it has "service"`,
		"a: [":                       "document 1",
		`{"kind": "A"} {"kind": "B"`: "unexpected EOF",
		edited("limits", "limit"):    `"deployment/web": unknown field "spec.initContainers[1].resources.limit"`,
		edited("limits", "Limits"):   `unknown field "spec.initContainers[1].resources.Limits"`,
		edited("resources: {limits: {cpu: 3}}", "limits: {cpu: 3}"):                                `unknown field "spec.initContainers[1].limits"`,
		edited("      containers:", "      container:"):                                            `unknown field "spec.container"`,
		edited("    spec:", "    nodeSelector: {}\n    spec:"):                                     `unknown field "nodeSelector"`,
		edited("  template:", "  tolerations: []\n  template:"):                                    `unknown field "spec.tolerations"; it belongs under spec.template.spec`,
		edited("  template:", "  templates:"):                                                      `it has no spec.template, only the fields "templates"`,
		edited("- {name: app,", "  {name: app,"):                                                   "spec.containers",
		edited("1Gi", "1 Gi"):                                                                      `memory="1 Gi"`,
		edited("{cpu: 0.5}", "{a/b: 1}"):                                                           "a/b needs a limit",
		edited("overhead: {cpu: 10m}", "resources: {requests: {cpu: 1}}"):                          "below its containers' total",
		edited("overhead: {cpu: 10m}", "volumes: [{emptyDir: {sizeLimit: '1e-999999999'}}]"):       "sizeLimit=",
		edited("name: app,", "env: [{valueFrom: {resourceFieldRef: {divisor: '1e-999999999'}}}],"): "divisor=",
		edited("overhead: {cpu: 10m}", "volumes: ["+strings.Repeat("{},", 30_000)+"]"):             "limit of 50,000",
		"{kind: RayCluster, spec: {headGroupSpec: {template: {spec: {contaners: [{image: a}]}}}}}": `"raycluster headGroupSpec": unknown field "spec.contaners"`,
		"{kind: Pod, spec: {containers: [" + strings.Repeat("{},", maxContainers+1) + "]}}":        "limit of 256 containers",
		strings.Repeat("---\n{kind: Pod, spec: {containers: [{}]}}\n", maxTemplates+1):             "limit of 256 pod templates",
		deployment + strings.Repeat("#", maxFileBytes):                                             "limit of 4 MiB",
	} {
		if _, err := Read(nil, "-", strings.NewReader(text)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%.40s: got %v, want %s", text, err, want)
		}
	}
}

func TestEveryTemplateIsFoundAndNamed(t *testing.T) {
	for text, want := range map[string]string{
		"{kind: Pod, metadata: {name: a}, spec: SPEC, status: {anything: 1}}":                                                                                                 "pod/a 1",
		"{kind: PodList, items: [{metadata: {name: a}, spec: SPEC}]}":                                                                                                         "pod/a 1",
		"{kind: StatefulSet, spec: {replicas: 3, template: TEMPLATE, volumeClaimTemplates: [{spec: {}}]}}":                                                                    "statefulset 3",
		"{kind: DaemonSet, spec: {template: TEMPLATE}}":                                                                                                                       "daemonset -1",
		"{kind: CronJob, spec: {jobTemplate: {spec: {parallelism: 9, completions: 4, template: TEMPLATE}}}}":                                                                  "cronjob 4",
		"{kind: Job, apiVersion: batch.volcano.sh/v1, spec: {tasks: [{name: a, replicas: 2, template: TEMPLATE}]}}":                                                           "job tasks[a] 2",
		"{kind: LeaderWorkerSet, spec: {replicas: 2, leaderWorkerTemplate: {size: 4, workerTemplate: TEMPLATE}}}":                                                             "leaderworkerset leaderWorkerTemplate.workerTemplate 8",
		"{kind: L, spec: {replicas: 2, leaderWorkerTemplate: {size: 4, leaderTemplate: TEMPLATE, workerTemplate: TEMPLATE}}}":                                                 "l leaderWorkerTemplate.leaderTemplate 2, l leaderWorkerTemplate.workerTemplate 6",
		"{kind: JobSet, spec: {replicatedJobs: [{name: a, replicas: 2, template: {spec: {parallelism: 3, template: TEMPLATE}}}]}}":                                            "jobset replicatedJobs[a] 6",
		"{kind: RayCluster, spec: {headGroupSpec: {template: TEMPLATE}, workerGroupSpecs: [{groupName: a, replicas: 2, numOfHosts: 2, template: TEMPLATE}]}}":                 "raycluster headGroupSpec 1, raycluster workerGroupSpecs[a] 4",
		"{kind: PyTorchJob, spec: {pytorchReplicaSpecs: {Worker: {replicas: 5, template: TEMPLATE}}}}":                                                                        "pytorchjob pytorchReplicaSpecs.Worker 5",
		"{kind: InferenceService, spec: {predictor: {minReplicas: 1, containers: [{image: a}]}}}":                                                                             "inferenceservice predictor 1",
		"{kind: Template, objects: [{kind: Deployment, metadata: {name: a}, spec: {template: TEMPLATE}}]}":                                                                    "deployment/a 1",
		"{kind: Service, apiVersion: serving.knative.dev/v1, spec: {template: {spec: {timeoutSeconds: 1, containers: [{}]}}}}":                                                "service 1",
		"{kind: List, items: [7, {kind: Prometheus, spec: {retention: 1, containers: [{image: a}]}}, {kind: Bucket, spec: {a: {containers: [b]}}}, {kind: Pod, spec: SPEC}]}": "pod 1, not item 1 of document 1, not prometheus, not bucket",
		"{kind: CustomResourceDefinition, spec: {template: {properties: {spec: {properties: {containers: {type: array}}}}}}}\n---\nspec: SPEC":                                " 1, not customresourcedefinition",
	} {
		question, err := Read(nil, "-", strings.NewReader(strings.NewReplacer("TEMPLATE", "{spec: {containers: [{name: a}]}}", "SPEC", "{containers: [{name: a}]}").Replace(text)))
		var got []string
		for _, pod := range question.Pods {
			got = append(got, fmt.Sprint(pod.Name, " ", pod.Replicas))
		}
		for _, name := range question.WithoutPods {
			got = append(got, "not "+name)
		}
		if err != nil || strings.Join(got, ", ") != want {
			t.Errorf("%s: got %q and %v, want %s", text, got, err, want)
		}
	}
}

// A quantity anywhere else would be decoded unchecked.
func TestEveryQuantityOfASpecIsChecked(t *testing.T) {
	found := map[string]bool{}
	var visit func(kind reflect.Type, parent, key string)
	visit = func(kind reflect.Type, parent, key string) {
		switch {
		case kind == reflect.TypeFor[corev1.ResourceList]():
			found[key] = true
		case kind == reflect.TypeFor[resource.Quantity]():
			found[parent+"."+key] = true
		case kind.Kind() == reflect.Pointer, kind.Kind() == reflect.Slice, kind.Kind() == reflect.Map:
			visit(kind.Elem(), parent, key)
		case kind.Kind() == reflect.Struct:
			for field := range kind.Fields() {
				if name, _, _ := strings.Cut(field.Tag.Get("json"), ","); field.IsExported() {
					visit(field.Type, key, cmp.Or(name, key))
				}
			}
		}
	}
	visit(reflect.TypeFor[corev1.PodSpec](), "", "")
	if got := fmt.Sprint(slices.Sorted(maps.Keys(found))); got != "[emptyDir.sizeLimit limits overhead requests resourceFieldRef.divisor]" {
		t.Errorf("checkQuantities must know each of %s", got)
	}
}

func FuzzRead(f *testing.F) {
	f.Add(deployment)
	f.Add("cpu=2")
	f.Fuzz(func(t *testing.T, text string) {
		fromFile, fileErr := Read(nil, "-", strings.NewReader(text))
		fromArgument, argumentErr := Read([]string{text}, "", nil)
		if (fileErr == nil && len(fromFile.Pods) == 0) || (argumentErr == nil && len(fromArgument.Pods) != 1) {
			t.Error("a question has neither an error nor a pod")
		}
	})
}
