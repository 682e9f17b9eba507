{{- if .Values.rbac.createSCC -}}
apiVersion: security.openshift.io/v1
kind: SecurityContextConstraints
metadata:
  name: {{ include "exporter.fullname" . | quote }}
  labels:
    {{- include "exporter.labels" (list . dict) | nindent 4 }}
users:
- {{ printf "system:serviceaccount:%s:%s" (include "exporter.namespace" .) (include "exporter.serviceAccountName" .) | quote }}
allowHostDirVolumePlugin: true
allowHostIPC: false
allowHostNetwork: false
allowHostPID: false
allowHostPorts: false
allowPrivilegeEscalation: false
allowPrivilegedContainer: false
readOnlyRootFilesystem: true
requiredDropCapabilities: [ALL]
seccompProfiles: [runtime/default]
volumes: [configMap, emptyDir, hostPath, projected, secret]
runAsUser: {type: RunAsAny}
seLinuxContext: {type: RunAsAny}
fsGroup: {type: RunAsAny}
supplementalGroups: {type: RunAsAny}
{{- end }}
