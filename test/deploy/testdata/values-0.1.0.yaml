# The values of chart 0.1.0, as a release that was installed with it has them saved.
image:
  registry: ""
  repository: podresources-exporter
  tag: ""
  digest: ""
  pullPolicy: IfNotPresent
imagePullSecrets: []
nameOverride: ""
fullnameOverride: ""
namespaceOverride: ""
commonLabels: {}
kubelet:
  rootDir: /var/lib/kubelet
  hiddenDirs: [pods, pki, plugins, plugins_registry, device-plugins, checkpoints]
  socketOnly: false
  maxReplySize: 32MiB
pods:
  source: apiserver
  logsDir: /var/log/pods
cgroups:
  enabled: true
metrics:
  sizes: all
  exclude: ""
  maxDeviceIDs: 1024
poll:
  interval: 15s
resize:
  stuckAfter: 2m
log:
  level: info
  format: logfmt
web:
  configSecret: ""
otlp:
  endpoint: ""
  protocol: http/protobuf
  headersSecret: ""
  caSecret: ""
rbac:
  create: true
serviceAccount:
  create: true
  name: ""
  annotations: {}
service:
  enabled: false
  port: 10078
networkPolicy:
  enabled: false
  from:
  - namespaceSelector: {}
    podSelector:
      matchLabels:
        app.kubernetes.io/name: prometheus
prometheus:
  job: podresources-exporter
  podMonitor:
    enabled: false
    additionalLabels: {}
    interval: 30s
    scrapeTimeout: 10s
    scheme: http
    tlsConfig: {}
    basicAuth: {}
    relabelings: []
    metricRelabelings: []
  monitor:
    enabled: false
    additionalLabels: {}
    interval: 30s
    scrapeTimeout: 10s
    scheme: http
    tlsConfig: {}
    basicAuth: {}
    relabelings: []
    metricRelabelings: []
  rules:
    enabled: false
    additionalLabels: {}
    selector: ""
    runbookURL: docs/alerts.md
    alertLabels: {}
    resizeStuckAfter:
      deferred: 3m
      infeasible: 1m
      error: 5m
      inProgress: 10m
      proposed: 10m
    resizeGapTolerance: 15m
    rejectionWindow: 15m
    alerts:
      PodResizeStuck: {enabled: true, severity: warning}
      PodDeviceUnavailable: {enabled: true, severity: warning, for: 5m}
      PodCgroupDrift: {enabled: true, severity: warning, for: 5m}
      PodAdmissionRejected: {enabled: true, severity: warning}
      KubeletAssignmentConflict: {enabled: true, severity: warning, for: 5m}
      KubeletCheckpointCorrupt: {enabled: true, severity: critical, for: 1m}
      PodResourcesSourceDown: {enabled: true, severity: warning, for: 5m}
      PodResourcesExporterDown: {enabled: true, severity: warning, for: 5m}
      PodResourcesExporterAbsent: {enabled: true, severity: warning, for: 5m}
dashboards:
  enabled: false
  namespace: ""
  labels:
    grafana_dashboard: "1"
  annotations: {}
resources:
  requests:
    cpu: "0"
    memory: 32Mi
  limits:
    memory: 256Mi
seLinuxType: ""
securityContext:
  runAsUser: 0
  runAsGroup: 0
  seccompProfile:
    type: RuntimeDefault
containerSecurityContext:
  allowPrivilegeEscalation: false
  readOnlyRootFilesystem: true
  capabilities:
    drop: [ALL]
livenessProbe:
  httpGet:
    path: /healthz
    port: metrics
  periodSeconds: 30
  timeoutSeconds: 5
readinessProbe:
  httpGet:
    path: /readyz
    port: metrics
  periodSeconds: 10
  timeoutSeconds: 5
nodeSelector:
  kubernetes.io/os: linux
tolerations:
- operator: Exists
  effect: NoSchedule
affinity: {}
priorityClassName: ""
updateStrategy:
  type: RollingUpdate
  rollingUpdate:
    maxUnavailable: 10%
podLabels: {}
podAnnotations: {}
env: {}
extraArgs: []
extraVolumes: []
extraVolumeMounts: []
