{{/*
Each entry is a volume with its mounts. A failed mount's event quotes the volume's name, so the names say which value
to correct. A mount is the exporter's unless it names another container.
*/}}
{{- define "exporter.volumesWithMounts" -}}
{{- $root := clean .Values.kubelet.rootDir }}
{{- $reader := .Values.relay.enabled | ternary "relay" "exporter" }}
volumes:
{{- if not .Values.kubelet.socketOnly }}
- name: set-by-kubelet-rootdir
  hostPath: {path: {{ quote $root }}, type: Directory}
  # Without propagation, this mount would keep other pods' disks from detaching.
  mounts: [{mountPath: {{ quote $root }}, mountPropagation: HostToContainer, container: {{ $reader }}}]
{{- with .Values.kubelet.hiddenDirs }}
- name: set-by-kubelet-hiddendirs
  emptyDir: {}
  mounts:
  {{- range . }}
  - {mountPath: {{ printf "%s/%s" $root . | quote }}, container: {{ $reader }}}
  {{- end }}
{{- end }}
{{- end }}
# Mounted even within the root: a wrong root often exists, but has no such directory.
- name: set-by-kubelet-rootdir-socket
  hostPath: {path: "{{ $root }}/pod-resources", type: Directory}
  mounts: [{mountPath: "{{ $root }}/pod-resources", container: {{ $reader }}}]
{{- if eq .Values.pods.source "kubelet" }}
- name: set-by-pods-source
  hostPath: {path: "{{ $root }}/pods-api", type: Directory}
  mounts: [{mountPath: "{{ $root }}/pods-api", container: {{ $reader }}}]
{{- else if eq .Values.pods.source "logs" }}
- name: set-by-pods-logsdir
  hostPath: {path: {{ quote .Values.pods.logsDir }}, type: Directory}
  mounts: [{mountPath: {{ quote .Values.pods.logsDir }}, container: {{ $reader }}}]
{{- end }}
{{- if .Values.relay.enabled }}
- name: relay
  emptyDir: {}
  mounts:
  - {mountPath: {{ include "exporter.relayDir" . }}}
  - {mountPath: {{ include "exporter.relayDir" . }}, container: relay, readOnly: false}
{{- if include "exporter.needsToken" . }}
# The automatic mount would give the relay a token too.
- name: token
  projected:
    sources:
    - serviceAccountToken: {path: token}
    - configMap: {name: kube-root-ca.crt, items: [{key: ca.crt, path: ca.crt}]}
  mounts: [{mountPath: /var/run/secrets/kubernetes.io/serviceaccount}]
{{- end }}
{{- end }}
{{- if include "exporter.readsCgroups" . }}
- name: cgroups
  hostPath: {path: /sys/fs/cgroup, type: Directory}
  mounts:
  - mountPath: /host/sys/fs/cgroup
    {{- if semverCompare ">=1.31.0-0" .Capabilities.KubeVersion.Version }}
    # On cgroup v1 each controller is a mount of its own, which readOnly alone does not reach.
    recursiveReadOnly: IfPossible
    {{- end }}
{{- end }}
- name: set-by-state-hostpath
  {{- with include "exporter.stateHostPath" . }}
  hostPath: {path: {{ quote . }}, type: DirectoryOrCreate}
  {{- else }}
  emptyDir: {}
  {{- end }}
  mounts:
  - {mountPath: {{ include "exporter.stateMount" . }}, readOnly: false}
  - {mountPath: {{ include "exporter.stateMount" . }}, readOnly: false, container: state-dir}
{{- with .Values.kubelet.caConfigMap }}
# Optional, since all but the kubelet's configuration can be read without it.
- name: kubelet-ca
  configMap: {name: {{ quote . }}, optional: true}
  mounts: [{mountPath: /etc/podresources-exporter/kubelet}]
{{- end }}
{{- with .Values.web.configSecret }}
- name: web-config
  secret: {secretName: {{ quote . }}}
  mounts: [{mountPath: /etc/podresources-exporter/web}]
{{- end }}
{{- with .Values.otlp.caSecret }}
- name: otlp-ca
  secret: {secretName: {{ quote . }}, items: [{key: ca.crt, path: ca.crt}]}
  mounts: [{mountPath: /etc/podresources-exporter/otlp}]
{{- end }}
{{- end }}

{{- define "exporter.volumes" -}}
{{- $volumes := list }}
{{- range (include "exporter.volumesWithMounts" . | fromYaml).volumes }}
{{- $volumes = append $volumes (omit . "mounts") }}
{{- end }}
{{- concat $volumes .Values.extraVolumes | toYaml }}
{{- end }}

{{/* Takes the root context and a container's name. */}}
{{- define "exporter.volumeMounts" -}}
{{- $root := first . }}
{{- $container := last . }}
{{- $mounts := list }}
{{- range $volume := (include "exporter.volumesWithMounts" $root | fromYaml).volumes }}
{{- range .mounts }}
{{- if eq (.container | default "exporter") $container }}
{{- $mounts = append $mounts (set (set (omit . "container") "name" $volume.name) "readOnly" (dig "readOnly" true .)) }}
{{- end }}
{{- end }}
{{- end }}
{{- concat $mounts (eq $container "exporter" | ternary $root.Values.extraVolumeMounts list) | toYaml }}
{{- end }}
