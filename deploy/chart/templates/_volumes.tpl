{{/*
Each entry is a volume with its mounts. A failed mount's event quotes the volume's name, so the names say which value
to correct.
*/}}
{{- define "exporter.volumesWithMounts" -}}
{{- $root := clean .Values.kubelet.rootDir }}
volumes:
{{- if not .Values.kubelet.socketOnly }}
- name: set-by-kubelet-rootdir
  hostPath: {path: {{ quote $root }}, type: Directory}
  # Without propagation, this mount would keep other pods' disks from detaching.
  mounts: [{mountPath: {{ quote $root }}, mountPropagation: HostToContainer}]
{{- with .Values.kubelet.hiddenDirs }}
- name: set-by-kubelet-hiddendirs
  emptyDir: {}
  mounts:
  {{- range . }}
  - mountPath: {{ printf "%s/%s" $root . | quote }}
  {{- end }}
{{- end }}
{{- end }}
# Mounted even within the root: a wrong root often exists, but has no such directory.
- name: set-by-kubelet-rootdir-socket
  hostPath: {path: "{{ $root }}/pod-resources", type: Directory}
  mounts: [{mountPath: "{{ $root }}/pod-resources"}]
{{- if eq .Values.pods.source "kubelet" }}
- name: set-by-pods-source
  hostPath: {path: "{{ $root }}/pods-api", type: Directory}
  mounts: [{mountPath: "{{ $root }}/pods-api"}]
{{- else if eq .Values.pods.source "logs" }}
- name: set-by-pods-logsdir
  hostPath: {path: {{ quote .Values.pods.logsDir }}, type: Directory}
  mounts: [{mountPath: {{ quote .Values.pods.logsDir }}}]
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

{{- define "exporter.volumeMounts" -}}
{{- $mounts := list }}
{{- range $volume := (include "exporter.volumesWithMounts" . | fromYaml).volumes }}
{{- range .mounts }}
{{- $mounts = append $mounts (merge (dict "name" $volume.name "readOnly" true) .) }}
{{- end }}
{{- end }}
{{- concat $mounts .Values.extraVolumeMounts | toYaml }}
{{- end }}
