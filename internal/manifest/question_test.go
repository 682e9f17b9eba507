package manifest

import (
	"fmt"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"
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
		"among others": "---\n# nothing\n---\nkind: Service\nspec: {template: 3}\n---\n" + deployment + "---\n",
	} {
		pods, err := Read(nil, "-", strings.NewReader(text))
		if err != nil || len(pods) != 1 || pods[0].Name != "deployment/web" || fmt.Sprint(pods[0].Requests.Desired) != "[{cpu 3510} {memory 1073741824} {pods 1}]" {
			t.Errorf("%s: got %+v and %v", name, pods, err)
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
	for text, want := range map[string]string{
		"kind: Service": "has no Pod",
		"a: [":          "document 1",
		strings.Replace(deployment, "limits", "limit", 1): `unknown field "limit"`,
		strings.Replace(deployment, "1Gi", "1 Gi", 1):     `memory="1 Gi"`,
		deployment + strings.Repeat("#", maxFileBytes):    "limit of 4 MiB",
	} {
		if _, err := Read(nil, "-", strings.NewReader(text)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%.40s: got %v, want %s", text, err, want)
		}
	}
}

func FuzzRead(f *testing.F) {
	f.Add(deployment)
	f.Add("cpu=2")
	f.Fuzz(func(t *testing.T, text string) {
		fromFile, fileErr := Read(nil, "-", strings.NewReader(text))
		fromArgument, argumentErr := Read([]string{text}, "", nil)
		if (fileErr == nil && fromFile[0].Requests == nil) || (argumentErr == nil && fromArgument[0].Requests == nil) {
			t.Error("a pod has no requests")
		}
	})
}
