global:
  # Wins over image.registry, so that a parent chart can move every image at once.
  imageRegistry: ""

# A released chart names its own image. From a clone, build one with `make image-push` and set the registry.
image:
  registry: ""
  repository: podresources-exporter
  # Empty means the chart's appVersion.
  tag: ""
  # Wins over the tag.
  digest: ""
  pullPolicy: IfNotPresent
imagePullSecrets: []

nameOverride: ""
fullnameOverride: ""
namespaceOverride: ""
commonLabels: {}

kubelet:
  # The kubelet's --root-dir on the nodes.
  rootDir: /var/lib/kubelet
  # Directories in rootDir that an empty volume covers. Each must exist on every node, or the container cannot start.
  hiddenDirs: [pods, plugins, plugins_registry]
  # Mount no more than the kubelet's socket: no checkpoints and no cgroups.
  socketOnly: false
  maxReplySize: 32MiB
  # Read the kubelet's configuration, from its port and its config.yaml. This grants get on nodes/configz and needs a token.
  # true, false, or auto for where pods.source is apiserver.
  readConfig: auto
  # The kubelet's HTTPS port.
  port: 10250
  # A ConfigMap in this namespace whose key ca-bundle.crt has the CA of the kubelets' certificates, if not the API server's.
  caConfigMap: ""

# The relay runs as root with no network, and hands a few of the kubelet's files to an exporter that is not root.
relay:
  # Without it, the exporter itself runs as root and mounts the kubelet's root. Add pki to kubelet.hiddenDirs then.
  enabled: true
  resources:
    requests: {cpu: "0", memory: "0"}
    limits: {memory: 32Mi}
  # Laid over the relay's own: UID 0, no capabilities, no escalation and a read-only root.
  securityContext: {}

state:
  # A directory of each node, in which the exporter keeps what it has learned through a rollout. An uninstall leaves it.
  # Empty, or with kubelet.socketOnly, it is an emptyDir, which lasts only as long as the pod.
  hostPath: /var/lib/podresources-exporter

pods:
  # apiserver, kubelet (Kubernetes 1.37 or later), logs (names only) or none. Only apiserver needs RBAC and a token.
  source: apiserver
  # Mounted only for the logs source.
  logsDir: /var/log/pods

cgroups:
  # Compare the kernel's limits with the kubelet's.
  enabled: true

dra:
  # Watch the node's ResourceSlices: "on", "off", or auto for unless the API server refuses. Needs pods.source apiserver.
  source: auto

events:
  # Write a Kubernetes Event when a finding is confirmed, and when it clears. This adds RBAC for events, and a token.
  enabled: false

metrics:
  # For a pod with no open resize, compact exports the allocated size, all exports every stage, and resizing no size.
  sizes: compact
  # A regular expression of metric names to leave out.
  exclude: ""
  maxDeviceIDs: 1024

poll:
  interval: 15s

resize:
  # For traces and reports. Alerts go by prometheus.rules.resizeStuckAfter.
  stuckAfter: 2m

log:
  level: info
  format: logfmt

web:
  # A Secret mounted at /etc/podresources-exporter/web. Its key config.yaml sets TLS and basic auth, for probes too.
  configSecret: ""

otlp:
  # Traces are off while this is empty. $(HOST_IP) stands for the node's address.
  endpoint: ""
  # http/protobuf or grpc.
  protocol: http/protobuf
  # A Secret whose key `headers` holds name=value pairs, separated by commas.
  headersSecret: ""
  # A Secret whose key ca.crt replaces the image's CA roots.
  caSecret: ""

rbac:
  create: true
  # On OpenShift, a SecurityContextConstraints object that allows what this chart needs and no more.
  createSCC: false
  # The subjects that may use `kubectl podresources`, such as {kind: Group, name: on-call}. With any, two roles are made.
  viewers: []
  # The service accounts of Prometheus servers that need a role to find targets in this namespace.
  scrapers: []
serviceAccount:
  create: true
  name: ""
  annotations: {}

service:
  # A headless Service. The ServiceMonitor turns it on too.
  enabled: false
  # Also the port on which the exporter listens.
  port: 10078

networkPolicy:
  enabled: false
  # Pods labelled app.kubernetes.io/name=prometheus may connect from these namespaces.
  namespaces: [monitoring]
  # NetworkPolicy peers of your own. With any, only they may connect.
  from: []

prometheus:
  # The job label that the monitors set.
  job: podresources-exporter
  podMonitor:
    enabled: false
    additionalLabels: {}
    interval: 30s
    scrapeTimeout: 10s
    # A scrape with more series than this fails whole. 0 means no limit.
    sampleLimit: 0
    scheme: http
    tlsConfig: {}
    basicAuth: {}
    relabelings: []
    metricRelabelings: []
  # The ServiceMonitor. Use it or the PodMonitor, not both.
  monitor:
    enabled: false
    additionalLabels: {}
    interval: 30s
    scrapeTimeout: 10s
    sampleLimit: 0
    scheme: http
    tlsConfig: {}
    basicAuth: {}
    relabelings: []
    metricRelabelings: []
  rules:
    # Creates a PrometheusRule.
    enabled: false
    additionalLabels: {}
    # Label matchers for the exporter's series. Empty means job="<prometheus.job>".
    selector: ""
    # The http or https address at which your team reads docs/alerts.md. Alerts and dashboards link to it.
    runbookURL: ""
    # Labels for every alert, such as a team to route by.
    alertLabels: {}
    # How long a resize may stay in each state. The exporter applies these, and gives the Vertical Pod Autoscaler's at least 7m.
    resizeStuckAfter:
      deferred: 3m
      infeasible: 1m
      error: 5m
      inProgress: 10m
      proposed: 10m
    # How long an alert goes on firing while its node's exporter is not scraped.
    resizeGapTolerance: 15m
    # How long a rejected pod counts as recent.
    rejectionWindow: 15m
    # docs/alerts.md says what each means. `for` comes on top of the time that the exporter takes to confirm a finding.
    alerts:
      PodResizeStuck: {enabled: true, severity: warning}
      PodOOMKilledAfterResize: {enabled: true, severity: warning}
      PodThrottledAfterResize: {enabled: true, severity: warning, for: 1m}
      PodStarvedAfterResize: {enabled: true, severity: warning, for: 1m}
      PodRestartingAfterResize: {enabled: true, severity: warning}
      PodEvictedAfterResize: {enabled: true, severity: warning}
      PodReplacementTooSmall: {enabled: true, severity: warning, for: 5m}
      PodMemoryVariableTooHigh: {enabled: true, severity: warning, for: 5m}
      PodLimitVariableStale: {enabled: false, severity: info, for: 15m}

      PodDeviceUnavailable: {enabled: true, severity: warning, for: 5m}
      PodDeviceUnhealthy: {enabled: true, severity: warning, for: 1m}
      KubeletDeviceLost: {enabled: true, severity: warning, for: 5m}
      NodeDeviceTainted: {enabled: true, severity: warning, for: 5m}
      NodeDevicePoolUnusable: {enabled: true, severity: warning, for: 5m}
      KubeletDevicesNotAdvertised: {enabled: true, severity: warning, for: 5m}
      PodReleaseStuck: {enabled: true, severity: warning, for: 1m}
      PodClaimNotPrepared: {enabled: true, severity: warning, for: 1m}
      KubeletAssignmentConflict: {enabled: true, severity: warning, for: 5m}

      KubeletNotStarting: {enabled: true, severity: critical, for: 1m}
      KubeletCheckpointCorrupt: {enabled: true, severity: critical, for: 1m}
      KubeletStateRefused: {enabled: true, severity: critical, for: 1m}
      KubeletConfigRefused: {enabled: true, severity: warning, for: 1m}
      KubeletCPUsLeaked: {enabled: true, severity: warning, for: 5m}
      PodCPUsNotPinned: {enabled: true, severity: warning, for: 5m}
      PodCPUsDisturbed: {enabled: false, severity: info, for: 15m}
      PodCgroupDrift: {enabled: true, severity: warning, for: 5m}
      PodAdmissionRejected: {enabled: true, severity: warning}

      PodResourcesSourceDown: {enabled: true, severity: warning, for: 5m}
      PodResourcesDriftBlind: {enabled: true, severity: info, for: 15m}
      PodResourcesExporterDown: {enabled: true, severity: warning, for: 5m}
      # This one needs kube-state-metrics.
      PodResourcesExporterMissing: {enabled: true, severity: warning, for: 10m}
      PodResourcesExporterAbsent: {enabled: true, severity: warning, for: 5m}

dashboards:
  # One ConfigMap for each dashboard, for Grafana's sidecar.
  enabled: false
  # Empty means the release's namespace.
  namespace: ""
  labels:
    grafana_dashboard: "1"
  annotations: {}

# docs/support.md has the measurements behind these.
resources:
  requests:
    # The scheduler counts a deferred resize against the node. With any request, a new exporter would stay Pending
    # just when there is something to report.
    cpu: "0"
    memory: "0"
  limits:
    memory: 256Mi

# Where SELinux is enforced, a type that may use the kubelet's socket and files, such as spc_t.
seLinuxType: ""
securityContext:
  # The kubelet's socket and checkpoints are root's alone. Beside the relay, the exporter's container has another user.
  runAsUser: 0
  runAsGroup: 0
  seccompProfile:
    type: RuntimeDefault
# For the exporter's container. Beside the relay, it runs as 65534 unless runAsUser is set here.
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
# Every taint, so that a node in trouble keeps its exporter.
tolerations:
- operator: Exists
affinity: {}
priorityClassName: ""
updateStrategy:
  type: RollingUpdate
  rollingUpdate:
    maxUnavailable: 10%
podLabels: {}
podAnnotations: {}

# More variables, by name. They win over the chart's own, and `kubectl exec` commands see them, unlike extraArgs.
env: {}
extraArgs: []
extraVolumes: []
extraVolumeMounts: []

# More objects to install, each a map or a string. They are rendered as templates.
extraManifests: []
