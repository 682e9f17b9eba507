# Generated from deploy/chart by `make generate`.
---
apiVersion: v1
kind: ServiceAccount
metadata:
  name: "podresources-exporter"
  namespace: "podresources"
  labels:
    app.kubernetes.io/instance: podresources-exporter
    app.kubernetes.io/name: podresources-exporter
automountServiceAccountToken: false
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: "podresources-exporter"
  labels:
    app.kubernetes.io/instance: podresources-exporter
    app.kubernetes.io/name: podresources-exporter
rules:
- apiGroups: [""]
  resources: [pods]
  verbs: [get, list, watch]
- apiGroups: [""]
  resources: [nodes]
  verbs: [get]
- apiGroups: [apps]
  resources: [replicasets, statefulsets, daemonsets]
  verbs: [get]
- apiGroups: [resource.k8s.io]
  resources: [resourceslices]
  verbs: [get, list, watch]
- apiGroups: [resource.k8s.io]
  resources: [resourceclaims]
  verbs: [get]
- apiGroups: [""]
  resources: [nodes/configz]
  verbs: [get]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: "podresources-exporter"
  labels:
    app.kubernetes.io/instance: podresources-exporter
    app.kubernetes.io/name: podresources-exporter
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: ClusterRole
  name: "podresources-exporter"
subjects:
- kind: ServiceAccount
  name: "podresources-exporter"
  namespace: "podresources"
---
apiVersion: apps/v1
kind: DaemonSet
metadata:
  name: "podresources-exporter"
  namespace: "podresources"
  labels:
    app.kubernetes.io/instance: podresources-exporter
    app.kubernetes.io/name: podresources-exporter
spec:
  selector:
    matchLabels:
      app.kubernetes.io/name: "podresources-exporter"
      app.kubernetes.io/instance: "podresources-exporter"
  updateStrategy:
    rollingUpdate:
      maxUnavailable: 10%
    type: RollingUpdate
  template:
    metadata:
      labels:
        app.kubernetes.io/instance: podresources-exporter
        app.kubernetes.io/name: podresources-exporter
      annotations:
        kubectl.kubernetes.io/default-container: exporter
    spec:
      serviceAccountName: "podresources-exporter"
      automountServiceAccountToken: false
      enableServiceLinks: false
      securityContext:
        runAsGroup: 0
        runAsUser: 0
        seccompProfile:
          type: RuntimeDefault
      nodeSelector:
        kubernetes.io/os: linux
      tolerations:
      - operator: Exists
      initContainers:
      - name: state-dir
        image: "podresources-exporter:dev"
        imagePullPolicy: IfNotPresent
        command: [/bin/podresources-relay]
        args:
        - -make-state-dir=/var/lib/podresources-exporter/state
        resources:
          limits:
            memory: 32Mi
          requests:
            cpu: "0"
            memory: "0"
        securityContext:
          allowPrivilegeEscalation: false
          capabilities:
            drop:
            - ALL
          readOnlyRootFilesystem: true
          runAsGroup: 65534
          runAsNonRoot: false
          runAsUser: 0
        terminationMessagePolicy: FallbackToLogsOnError
        volumeMounts:
        - mountPath: /var/lib/podresources-exporter
          name: set-by-state-hostpath
          readOnly: false
      containers:
      - name: exporter
        image: "podresources-exporter:dev"
        imagePullPolicy: IfNotPresent
        env:
        - name: PODRESOURCES_EXPORTER_NODE_NAME
          valueFrom:
            fieldRef:
              fieldPath: spec.nodeName
        - name: HOST_IP
          valueFrom:
            fieldRef:
              fieldPath: status.hostIP
        - name: PODRESOURCES_EXPORTER_COMMANDS_ASK_SERVER
          value: "true"
        - name: PODRESOURCES_EXPORTER_KUBELET_MAX_REPLY_SIZE
          value: "32MiB"
        - name: PODRESOURCES_EXPORTER_KUBELET_ROOT_DIR
          value: "/var/lib/kubelet"
        - name: PODRESOURCES_EXPORTER_KUBELET_URL
          value: "https://[$(HOST_IP)]:10250"
        - name: PODRESOURCES_EXPORTER_LOG_FORMAT
          value: "logfmt"
        - name: PODRESOURCES_EXPORTER_LOG_LEVEL
          value: "info"
        - name: PODRESOURCES_EXPORTER_METRICS_MAX_DEVICE_IDS
          value: "1024"
        - name: PODRESOURCES_EXPORTER_METRICS_SIZES
          value: "compact"
        - name: PODRESOURCES_EXPORTER_PATH_CGROUPFS
          value: "/host/sys/fs/cgroup"
        - name: PODRESOURCES_EXPORTER_PODS_SOURCE
          value: "apiserver"
        - name: PODRESOURCES_EXPORTER_POLL_INTERVAL
          value: "15s"
        - name: PODRESOURCES_EXPORTER_RELAY_DIR
          value: "/run/podresources"
        - name: PODRESOURCES_EXPORTER_RESIZE_ALERT_AFTER_DEFERRED
          value: "3m"
        - name: PODRESOURCES_EXPORTER_RESIZE_ALERT_AFTER_ERROR
          value: "5m"
        - name: PODRESOURCES_EXPORTER_RESIZE_ALERT_AFTER_INFEASIBLE
          value: "1m"
        - name: PODRESOURCES_EXPORTER_RESIZE_ALERT_AFTER_IN_PROGRESS
          value: "10m"
        - name: PODRESOURCES_EXPORTER_RESIZE_ALERT_AFTER_PROPOSED
          value: "10m"
        - name: PODRESOURCES_EXPORTER_RESIZE_STUCK_AFTER
          value: "2m"
        - name: PODRESOURCES_EXPORTER_SOURCE_CGROUPS
          value: "true"
        - name: PODRESOURCES_EXPORTER_SOURCE_CHECKPOINTS
          value: "true"
        - name: PODRESOURCES_EXPORTER_SOURCE_DRA
          value: "auto"
        - name: PODRESOURCES_EXPORTER_STATE_DIR
          value: "/var/lib/podresources-exporter/state"
        - name: PODRESOURCES_EXPORTER_WEB_LISTEN_ADDRESS
          value: ":10078"
        ports:
        - name: metrics
          containerPort: 10078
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
        resources:
          limits:
            memory: 256Mi
          requests:
            cpu: "0"
            memory: "0"
        securityContext:
          allowPrivilegeEscalation: false
          capabilities:
            drop:
            - ALL
          readOnlyRootFilesystem: true
          runAsGroup: 65534
          runAsNonRoot: true
          runAsUser: 65534
        terminationMessagePolicy: FallbackToLogsOnError
        volumeMounts:
        - mountPath: /run/podresources
          name: relay
          readOnly: true
        - mountPath: /var/run/secrets/kubernetes.io/serviceaccount
          name: token
          readOnly: true
        - mountPath: /host/sys/fs/cgroup
          name: cgroups
          readOnly: true
        - mountPath: /var/lib/podresources-exporter
          name: set-by-state-hostpath
          readOnly: false
      - name: relay
        image: "podresources-exporter:dev"
        imagePullPolicy: IfNotPresent
        command: [/bin/podresources-relay]
        args:
        - -dir=/run/podresources
        - "-kubelet.root-dir=/var/lib/kubelet"
        - -checkpoints=true
        - -kubelet-config
        env:
        - {name: GODEBUG, value: disablethp=1}
        - {name: GOMAXPROCS, value: "1"}
        resources:
          limits:
            memory: 32Mi
          requests:
            cpu: "0"
            memory: "0"
        securityContext:
          allowPrivilegeEscalation: false
          capabilities:
            drop:
            - ALL
          readOnlyRootFilesystem: true
          runAsGroup: 0
          runAsNonRoot: false
          runAsUser: 0
        terminationMessagePolicy: FallbackToLogsOnError
        volumeMounts:
        - mountPath: /var/lib/kubelet
          mountPropagation: HostToContainer
          name: set-by-kubelet-rootdir
          readOnly: true
        - mountPath: /var/lib/kubelet/pods
          name: set-by-kubelet-hiddendirs
          readOnly: true
        - mountPath: /var/lib/kubelet/plugins
          name: set-by-kubelet-hiddendirs
          readOnly: true
        - mountPath: /var/lib/kubelet/plugins_registry
          name: set-by-kubelet-hiddendirs
          readOnly: true
        - mountPath: /var/lib/kubelet/pod-resources
          name: set-by-kubelet-rootdir-socket
          readOnly: true
        - mountPath: /run/podresources
          name: relay
          readOnly: false
      volumes:
      - hostPath:
          path: /var/lib/kubelet
          type: Directory
        name: set-by-kubelet-rootdir
      - emptyDir: {}
        name: set-by-kubelet-hiddendirs
      - hostPath:
          path: /var/lib/kubelet/pod-resources
          type: Directory
        name: set-by-kubelet-rootdir-socket
      - emptyDir: {}
        name: relay
      - name: token
        projected:
          sources:
          - serviceAccountToken:
              path: token
          - configMap:
              items:
              - key: ca.crt
                path: ca.crt
              name: kube-root-ca.crt
      - hostPath:
          path: /sys/fs/cgroup
          type: Directory
        name: cgroups
      - hostPath:
          path: /var/lib/podresources-exporter
          type: DirectoryOrCreate
        name: set-by-state-hostpath
