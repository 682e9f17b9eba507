package deploy

import (
	"encoding/json"
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	networkingv1 "k8s.io/api/networking/v1"
	rbacv1 "k8s.io/api/rbac/v1"
	"k8s.io/apimachinery/pkg/labels"
	"sigs.k8s.io/yaml"

	"github.com/podresources/podresources-exporter/collector/snapshot"
	"github.com/podresources/podresources-exporter/internal/simnode"
	"github.com/podresources/podresources-exporter/test/harness"
)

func expect[T any](t *testing.T, what string, got, want T) {
	t.Helper()
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("%s (-want +got):\n%s", what, diff)
	}
}

const tokenDir = "/var/run/secrets/kubernetes.io/serviceaccount"

func confined(user int64) *corev1.SecurityContext {
	return &corev1.SecurityContext{
		RunAsUser: &user, RunAsGroup: &user, RunAsNonRoot: new(user != 0), AllowPrivilegeEscalation: new(false), ReadOnlyRootFilesystem: new(true),
		Capabilities: &corev1.Capabilities{Drop: []corev1.Capability{"ALL"}},
	}
}

func mountPaths(container corev1.Container) (paths []string) {
	for _, mount := range container.VolumeMounts {
		paths = append(paths, mount.MountPath)
	}
	return paths
}

func TestOneValueTurnsTheRelayOff(t *testing.T) {
	pod := podOf(t, render(t, "relay: {enabled: false}"))
	expect(t, "containers", len(pod.Containers), 1)
	expect(t, "the exporter is root, with the kubelet's root and a token", pod.Containers[0].SecurityContext.RunAsUser == nil && *pod.SecurityContext.RunAsUser == 0 &&
		slices.Contains(mountPaths(pod.Containers[0]), "/var/lib/kubelet") && *pod.AutomountServiceAccountToken, true)
	expect(t, "the relay's flag", variables(pod)["PODRESOURCES_EXPORTER_RELAY_DIR"].Value, "")
}

func TestAUsersOwnSecurityContextsAndCoversStillApply(t *testing.T) {
	pod := podOf(t, render(t, `{kubelet: {hiddenDirs: [pki]}, securityContext: {runAsUser: 7, runAsNonRoot: true},
containerSecurityContext: {runAsUser: 0, seLinuxOptions: {type: spc_t}}}`))
	exporter, relay := pod.Containers[0], pod.Containers[1]
	expect(t, "the exporter's user", []any{exporter.SecurityContext.RunAsUser, exporter.SecurityContext.RunAsNonRoot}, []any{new(int64(0)), (*bool)(nil)})
	expect(t, "the relay's user and label", []any{*relay.SecurityContext.RunAsUser, *relay.SecurityContext.RunAsNonRoot, relay.SecurityContext.SELinuxOptions.Type}, []any{int64(0), false, "spc_t"})
	expect(t, "the relay's mounts", mountPaths(relay), []string{"/var/lib/kubelet", "/var/lib/kubelet/pki", "/var/lib/kubelet/pod-resources", "/run/podresources"})
}

func TestEachDistributionsValuesRender(t *testing.T) {
	for name, want := range map[string]string{"k0s": "/var/lib/k0s/kubelet", "microk8s": "/var/snap/microk8s/common/var/lib/kubelet", "openshift": "/var/lib/kubelet"} {
		rendered := render(t, read(t, root+"deploy/chart/values/"+name+".yaml"))
		expect(t, name+"'s root", hostPaths(podOf(t, rendered))[0], want)
		expect(t, name+" has an SCC", len(rendered["SecurityContextConstraints"]) == 1, name == "openshift")
	}
}

func TestDefaultsAskForTheLeast(t *testing.T) {
	rendered := render(t, "")
	expect(t, "kinds", slices.Sorted(maps.Keys(rendered)), []string{"ClusterRole", "ClusterRoleBinding", "DaemonSet", "ServiceAccount"})
	expect(t, "RBAC", grants(t, rendered, "ClusterRole"), "pods get list watch, nodes get, replicasets statefulsets daemonsets get, resourceslices get list watch, resourceclaims get, nodes/configz get")

	pod := podOf(t, rendered)
	expect(t, "host namespaces", pod.HostPID || pod.HostIPC || pod.HostNetwork, false)
	expect(t, "tolerations", pod.Tolerations, []corev1.Toleration{{Operator: corev1.TolerationOpExists}})
	expect(t, "seccomp", pod.SecurityContext.SeccompProfile.Type, corev1.SeccompProfileTypeRuntimeDefault)
	expect(t, "security context", pod.Containers[0].SecurityContext, confined(65534))
	exporter, relay := pod.Containers[0], pod.Containers[1]
	expect(t, "the relay's security context", relay.SecurityContext, confined(0))
	expect(t, "the exporter's mounts", mountPaths(exporter), []string{"/run/podresources", tokenDir, "/host/sys/fs/cgroup", stateMount})
	for _, name := range []string{"ROOTFS", "PROCFS", "SYSFS"} { // a pod's own /proc/stat and /sys are the node's
		expect(t, "a path to "+name, variables(pod)["PODRESOURCES_EXPORTER_PATH_"+name].Value, "")
	}
	expect(t, "the relay has a token or a port", *pod.AutomountServiceAccountToken || slices.Contains(mountPaths(relay), tokenDir) || relay.Ports != nil, false)

	volumes := map[string]corev1.Volume{}
	for _, volume := range pod.Volumes {
		volumes[volume.Name] = volume
	}
	var covered []string
	for _, mount := range slices.Concat(exporter.VolumeMounts[:len(exporter.VolumeMounts)-1], relay.VolumeMounts[:len(relay.VolumeMounts)-1]) {
		expect(t, mount.MountPath+" is read-only", mount.ReadOnly, true)
		if host := volumes[mount.Name].HostPath; host != nil {
			expect(t, mount.MountPath+" type", host.Type, new(corev1.HostPathDirectory))
		} else if volumes[mount.Name].EmptyDir != nil && path.Dir(mount.MountPath) == "/var/lib/kubelet" {
			covered = append(covered, path.Base(mount.MountPath))
		}
		if mount.MountPath == "/var/lib/kubelet" {
			expect(t, "propagation", mount.MountPropagation, new(corev1.MountPropagationHostToContainer))
		}
	}
	for _, container := range pod.Containers {
		// A request that is left out would default to the limit.
		requests, limits := container.Resources.Requests, container.Resources.Limits
		expect(t, container.Name+" fits a node that a deferred resize overfills", len(requests) == 2 && requests.Cpu().IsZero() && requests.Memory().IsZero(), true)
		expect(t, container.Name+" has a memory limit", limits.Memory().IsZero(), false)
	}
	expect(t, "covered", covered, []string{"pods", "plugins", "plugins_registry"})
}

func grants(t *testing.T, rendered release, kind string) string {
	t.Helper()
	var granted []string
	for _, document := range rendered[kind] {
		var role rbacv1.ClusterRole
		harness.Must(t, yaml.UnmarshalStrict([]byte(document), &role))
		for _, rule := range role.Rules {
			granted = append(granted, strings.Join(append(rule.Resources, rule.Verbs...), " "))
		}
	}
	return strings.Join(granted, ", ")
}

func TestRBACFollowsWhatIsTurnedOn(t *testing.T) {
	expect(t, "without DRA and cgroups", grants(t, render(t, "{dra: {source: off}, cgroups: {enabled: false}}"), "ClusterRole"), "pods get list watch, nodes get, nodes/configz get")
	expect(t, "Events alone", grants(t, render(t, "{events: {enabled: true}, pods: {source: logs}}"), "ClusterRole"), "events get create patch")
	viewers := render(t, "{pods: {source: none}, rbac: {viewers: [{kind: Group, name: on-call}]}}")
	expect(t, "viewers", grants(t, viewers, "ClusterRole")+"; "+grants(t, viewers, "Role"), "pods get list, nodes list; pods/proxy get")
	expect(t, "their binding", only[rbacv1.RoleBinding](t, viewers, "RoleBinding").Subjects, []rbacv1.Subject{{Kind: "Group", Name: "on-call"}})
}

func TestOneValueDecidesWhetherTheKubeletsConfigurationIsRead(t *testing.T) {
	const url = "https://[$(HOST_IP)]:10250"
	for _, mode := range []struct {
		values, url string
		relayFiles  bool
	}{
		{"", url, true},
		{"kubelet: {port: 20250}", "https://[$(HOST_IP)]:20250", true},
		{"kubelet: {readConfig: false}", "", false},
		{"kubelet: {socketOnly: true}", url, false},
		{"relay: {enabled: false}", url, false},
		{"pods: {source: logs}", "", false},
		{"{pods: {source: logs}, kubelet: {readConfig: true}}", url, true},
		{"{pods: {source: none}, kubelet: {readConfig: true}, relay: {enabled: false}}", url, false},
	} {
		t.Run(mode.values, func(t *testing.T) {
			rendered := render(t, mode.values)
			pod, granted := podOf(t, rendered), grants(t, rendered, "ClusterRole")
			exporter, last := pod.Containers[0], pod.Containers[len(pod.Containers)-1]
			expect(t, "URL", variables(pod)["PODRESOURCES_EXPORTER_KUBELET_URL"].Value, mode.url)
			expect(t, "nodes/configz", strings.Contains(granted, "nodes/configz get"), mode.url != "")
			expect(t, "nodes/proxy", strings.Contains(granted, "nodes/proxy"), false)
			expect(t, "the relay's two files", slices.Contains(last.Args, "-kubelet-config"), mode.relayFiles)
			if mode.url == "" {
				return
			}
			expect(t, "token", *pod.AutomountServiceAccountToken || slices.Contains(mountPaths(exporter), tokenDir), true)
			index := func(name string) int {
				return slices.IndexFunc(exporter.Env, func(variable corev1.EnvVar) bool { return variable.Name == name })
			}
			expect(t, "HOST_IP is set before it is used", index("HOST_IP") >= 0 && index("HOST_IP") < index("PODRESOURCES_EXPORTER_KUBELET_URL"), true)
		})
	}
}

func TestEachModeMountsAndMayDoOnlyWhatItNeeds(t *testing.T) {
	const kubelet, socket, cgroups = "/var/lib/kubelet", "/var/lib/kubelet/pod-resources", "/sys/fs/cgroup"
	for _, mode := range []struct {
		values    string
		mounts    []string
		apiServer bool
	}{
		{"", []string{kubelet, socket, cgroups, stateMount}, true},
		{"kubelet: {socketOnly: true}", []string{socket}, true},
		{"kubelet: {rootDir: /var/lib/k0s/kubelet/}", []string{"/var/lib/k0s/kubelet", "/var/lib/k0s/kubelet/pod-resources", cgroups, stateMount}, true},
		{"{pods: {source: kubelet}, kubelet: {socketOnly: true}}", []string{socket, kubelet + "/pods-api"}, false},
		{"pods: {source: logs}", []string{kubelet, socket, "/var/log/pods", cgroups, stateMount}, false},
		{"{pods: {source: none}, events: {enabled: true}}", []string{kubelet, socket, cgroups, stateMount}, true},
		{"{pods: {source: none}, cgroups: {enabled: false}}", []string{kubelet, socket, stateMount}, false},
	} {
		t.Run(mode.values, func(t *testing.T) {
			rendered := render(t, mode.values)
			pod := podOf(t, rendered)
			expect(t, "host paths", hostPaths(pod), mode.mounts)
			expect(t, "token", slices.Contains(mountPaths(pod.Containers[0]), tokenDir), mode.apiServer)
			expect(t, "RBAC", len(rendered["ClusterRole"])+len(rendered["ClusterRoleBinding"]) > 0, mode.apiServer)
		})
	}
}

func TestABadValueFailsByName(t *testing.T) {
	for values, name := range map[string]string{
		"state: {hostPath: data}":                                             "hostPath",
		"state: {hostPath: /var/lib/}":                                        "state.hostPath",
		"kubelet: {rootdir: /data}":                                           "rootdir",
		"kubelet: {rootDir: data}":                                            "rootDir",
		"kubelet: {hiddenDirs: [..]}":                                         "hiddenDirs",
		"kubelet: {socketOnly: 'yes'}":                                        "socketOnly",
		"pods: {source: auto}":                                                "source",
		"{pods: {source: logs}, dra: {source: on}}":                           "dra.source",
		"service: {port: 70000}":                                              "port",
		"otlp: {endpoint: 'collector:4317'}":                                  "endpoint",
		"podMonitor: {enabled: true}":                                         "podMonitor",
		"networkPolicy: {namespaces: []}":                                     "namespaces",
		"networkPolicy: {namespaces: ['*']}":                                  "namespaces",
		"serviceAccount: {create: false}":                                     "serviceAccount.name",
		"prometheus: {rules: {resizeStuckAfter: {deferred: 180}}}":            "deferred",
		"prometheus: {rules: {alerts: {PodResizeStuck: {for: 5m}}}}":          "PodResizeStuck",
		"prometheus: {rules: {alerts: {KubeletNotStartin: {for: 5m}}}}":       "KubeletNotStartin",
		"prometheus: {rules: {alerts: {KubeletNotStarting: {after: 5m}}}}":    "after",
		"prometheus: {rules: {alerts: {KubeletNotStarting: null}}}":           "KubeletNotStarting",
		"prometheus: {rules: {runbookURL: docs/alerts.md}}":                   "runbookURL",
		"prometheus: {monitor: {enabled: true}, podMonitor: {enabled: true}}": "prometheus.podMonitor.enabled",
	} {
		if result := harness.RunCommand(t, helmTemplate(t, values)); result.ExitCode == 0 || !strings.Contains(result.Stderr, name) {
			t.Errorf("%s: want a failure that names %s; got exit %d and %q", values, name, result.ExitCode, result.Stderr)
		}
	}
}

func TestEveryVariableIsOneThatTheBinaryReads(t *testing.T) {
	help := harness.Run(t, nil, "--help-long")
	pod := podOf(t, render(t, "{pods: {source: logs}, kubelet: {readConfig: true}, metrics: {exclude: x}, web: {configSecret: web}, events: {enabled: true}}"))
	for name := range variables(pod) {
		if name != "HOST_IP" && !strings.Contains(help.Stdout+help.Stderr, "($"+name+")") {
			t.Errorf("no flag reads %s", name)
		}
	}
}

func TestTheBinaryRunsOnTheChartsVariables(t *testing.T) {
	node := harness.StartNode(t)
	harness.Must(t, node.PutPod(simnode.Pod{
		Namespace: "shop", Name: "web", Containers: []simnode.Container{{Name: "app", Size: simnode.Guaranteed(500, simnode.GiB)}},
	}))
	pod := podOf(t, render(t, fmt.Sprintf(
		"{relay: {enabled: false}, kubelet: {rootDir: %q, socketOnly: true}, pods: {source: kubelet}, metrics: {maxDeviceIDs: 2000000}}",
		node.Path("/var/lib/kubelet"))))
	var env []string
	for name, variable := range variables(pod) {
		if variable.ValueFrom != nil && variable.ValueFrom.FieldRef.FieldPath == "spec.nodeName" {
			variable.Value = "named-by-the-chart"
		}
		if name == "PODRESOURCES_EXPORTER_STATE_DIR" {
			variable.Value = node.Path(variable.Value)
		}
		env = append(env, name+"="+variable.Value)
	}
	exporter := harness.StartWithEnv(t, nil, env)

	metrics := exporter.WaitFor(t, 0.5, "podresources_container_allocated_requests", "node=named-by-the-chart", "pod=web", "resource=cpu")
	harness.Must(t, metrics.ExpectNone("podresources_container_desired_requests"))
	for _, source := range exporter.Snapshot(t).Sources {
		if source.Name == snapshot.SourceCheckpoints || source.Name == snapshot.SourceCgroups {
			t.Errorf("socket-only mode left the %s source on", source.Name)
		}
	}
}

func TestOptionalPartsFitTogether(t *testing.T) {
	rendered := render(t, `
image: {registry: registry.example, digest: "sha256:`+strings.Repeat("0", 64)+`"}
commonLabels: {team: platform}
podLabels: {app.kubernetes.io/name: would-break-the-selector}
seLinuxType: spc_t
service: {port: 9000}
networkPolicy: {enabled: true}
prometheus: {monitor: {enabled: true}}
web: {configSecret: web}
otlp: {endpoint: "https://$(HOST_IP):4317", protocol: grpc, headersSecret: headers, caSecret: ca}
env: {OTEL_BSP_MAX_QUEUE_SIZE: 1000000, PODRESOURCES_EXPORTER_LOG_LEVEL: debug}
`)
	daemonSet := only[appsv1.DaemonSet](t, rendered, "DaemonSet")
	pod, podLabels := daemonSet.Spec.Template.Spec, labels.Set(daemonSet.Spec.Template.Labels)
	service := only[corev1.Service](t, rendered, "Service")
	policy := only[networkingv1.NetworkPolicy](t, rendered, "NetworkPolicy")
	for kind, selector := range map[string]map[string]string{
		"DaemonSet": daemonSet.Spec.Selector.MatchLabels, "Service": service.Spec.Selector, "NetworkPolicy": policy.Spec.PodSelector.MatchLabels,
	} {
		expect(t, kind+" selects the pods", len(selector) > 0 && labels.SelectorFromSet(selector).Matches(podLabels), true)
	}
	expect(t, "the policy leaves the way to the kubelet open", policy.Spec.PolicyTypes, []networkingv1.PolicyType{networkingv1.PolicyTypeIngress})
	expect(t, "common label", service.Labels["team"], "platform")
	expect(t, "image", pod.Containers[0].Image, "registry.example/podresources-exporter@sha256:"+strings.Repeat("0", 64))
	expect(t, "SELinux type", pod.SecurityContext.SELinuxOptions.Type, "spc_t")
	expect(t, "ports", []int32{pod.Containers[0].Ports[0].ContainerPort, policy.Spec.Ingress[0].Ports[0].Port.IntVal}, []int32{9000, 9000})

	env := variables(pod)
	expect(t, "count of variables", len(env), len(pod.Containers[0].Env))
	expect(t, "headers", env["OTEL_EXPORTER_OTLP_HEADERS"].ValueFrom.SecretKeyRef.Name, "headers")
	for name, want := range map[string]string{
		"PODRESOURCES_EXPORTER_WEB_LISTEN_ADDRESS": ":9000",
		"PODRESOURCES_EXPORTER_LOG_LEVEL":          "debug",
		"OTEL_BSP_MAX_QUEUE_SIZE":                  "1000000",
		"OTEL_EXPORTER_OTLP_PROTOCOL":              "grpc",
		"OTEL_EXPORTER_OTLP_ENDPOINT":              "https://$(HOST_IP):4317",
	} {
		expect(t, name, env[name].Value, want)
	}
	for _, name := range []string{"OTEL_EXPORTER_OTLP_CERTIFICATE", "PODRESOURCES_EXPORTER_WEB_CONFIG_FILE"} {
		expect(t, name+" is in a mounted directory", slices.ContainsFunc(pod.Containers[0].VolumeMounts, func(mount corev1.VolumeMount) bool {
			return mount.MountPath == path.Dir(env[name].Value)
		}), true)
	}
}

func TestTheValuesThatOtherExportersChartsHave(t *testing.T) {
	rendered := render(t, `
global: {imageRegistry: mirror.example, ofAnotherChart: true}
image: {registry: registry.example}
prometheus: {podMonitor: {enabled: true, sampleLimit: 2000000}}
extraManifests:
- {apiVersion: v1, kind: ConfigMap, metadata: {name: "{{ .Release.Name }}-map"}}
- "{apiVersion: v1, kind: Secret, metadata: {name: {{ .Release.Name }}-text}}"
`)
	for _, container := range podOf(t, rendered).Containers {
		expect(t, container.Name+"'s image", container.Image, "mirror.example/podresources-exporter:dev")
	}
	expect(t, "sampleLimit", strings.Contains(rendered["PodMonitor"][0], "\n  sampleLimit: 2000000\n"), true)
	expect(t, "a map", only[corev1.ConfigMap](t, rendered, "ConfigMap").Name, "podresources-exporter-map")
	expect(t, "a string", only[corev1.Secret](t, rendered, "Secret").Name, "podresources-exporter-text")
}

func TestOpenShiftsOwnPrometheusMayFindTheTargets(t *testing.T) {
	values := read(t, root+"deploy/chart/values/openshift.yaml")
	expect(t, "with no monitor", grants(t, render(t, values), "Role"), "")
	rendered := render(t, values+"prometheus: {podMonitor: {enabled: true}}")
	expect(t, "role", grants(t, rendered, "Role"), "pods services endpoints get list watch, endpointslices get list watch")
	binding := only[rbacv1.RoleBinding](t, rendered, "RoleBinding")
	expect(t, "binding", binding.RoleRef.Name, only[rbacv1.Role](t, rendered, "Role").Name)
	expect(t, "subjects", binding.Subjects, []rbacv1.Subject{{Kind: "ServiceAccount", Name: "prometheus-k8s", Namespace: "openshift-monitoring"}})
}

func TestEachDashboardGetsAConfigMap(t *testing.T) {
	got, want := map[string]any{}, map[string]any{}
	parse := func(text string) (parsed any) {
		harness.Must(t, json.Unmarshal([]byte(text), &parsed))
		return parsed
	}
	for _, document := range render(t, "dashboards: {enabled: true}")["ConfigMap"] {
		var configMap corev1.ConfigMap
		harness.Must(t, yaml.UnmarshalStrict([]byte(document), &configMap))
		expect(t, "the sidecar's label", configMap.Labels["grafana_dashboard"], "1")
		for file, text := range configMap.Data {
			got[file] = parse(text)
		}
	}
	for name := range loadDashboards(t) {
		want["podresources-"+name+".json"] = parse(read(t, root+"deploy/chart/dashboards/"+name+".json"))
	}
	expect(t, "dashboards", got, want)
}
