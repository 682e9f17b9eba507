package kubeletconfig

import (
	"fmt"
	"maps"
	"math"
	"slices"
	"strings"
	"time"
)

// The kubelet turns its YAML into JSON and converts nothing, so a bare true where a string belongs stops it. This follows
// pkg/kubelet/kubeletconfig/util/codec/codec.go, and KubeletConfiguration in k8s.io/kubelet/config/v1beta1. That package
// is not imported, since it would bring the kubelet's logging and metrics to every node.

// fieldType is a type of value, with the fields that have it. In a field's path, * is each value of a map and [] each
// item of a list.
type fieldType struct {
	name    string
	accepts func(value any) bool
	paths   string
}

func fieldTypes() []fieldType {
	return []fieldType{{"a string in quotes", is[string], `
		address allowedUnsafeSysctls.[] authentication.x509.clientCAFile authorization.mode cgroupDriver cgroupRoot
		clusterDNS.[] clusterDomain configMapAndSecretChangeDetectionStrategy containerLogMaxSize containerRuntimeEndpoint
		contentType cpuManagerPolicy cpuManagerPolicyOptions.* defaultPodSysctls.* enforceNodeAllocatable.[] evictionHard.*
		evictionMinimumReclaim.* evictionSoft.* evictionSoftGracePeriod.* hairpinMode healthzBindAddress
		imagePullCredentialsVerificationPolicy imageServiceEndpoint kubeReserved.* kubeReservedCgroup kubeletCgroups
		logging.format memoryManagerPolicy memoryReservationPolicy memorySwap.swapBehavior podCIDR podLogsDir
		preloadedImagesVerificationAllowlist.[] providerID qosReserved.* registerWithTaints.[].effect
		registerWithTaints.[].key registerWithTaints.[].value reservedSystemCPUs resolvConf showHiddenMetricsForVersion
		staticPodPath staticPodURL staticPodURLHeader.*.[] systemCgroups systemReserved.* systemReservedCgroup tlsCertFile
		tlsCipherSuites.[] tlsMinVersion tlsPrivateKeyFile topologyManagerPolicy topologyManagerPolicyOptions.*
		topologyManagerScope tracing.endpoint volumePluginDir`,
	}, {"true or false, without quotes", is[bool], `
		authentication.anonymous.enabled authentication.webhook.enabled cgroupsPerQOS cpuCFSQuota enableContentionProfiling
		enableControllerAttachDetach enableDebugFlagsHandler enableDebuggingHandlers enableProfilingHandler enableServer
		enableSystemLogHandler enableSystemLogQuery failCgroupV1 failSwapOn featureGates.* kernelMemcgNotification
		localStorageCapacityIsolation makeIPTablesUtilChains mergeDefaultEvictionSettings protectKernelDefaults registerNode
		rotateCertificates runOnce seccompDefault serializeImagePulls serverTLSBootstrap singleProcessOOMKill`,
	}, {"a whole number, without quotes", isWholeNumber, `
		containerLogMaxFiles containerLogMaxWorkers eventBurst eventRecordQPS evictionMaxPodGracePeriod healthzPort
		imageGCHighThresholdPercent imageGCLowThresholdPercent iptablesDropBit iptablesMasqueradeBit kubeAPIBurst kubeAPIQPS
		logging.verbosity maxOpenFiles maxParallelImagePulls maxPods nodeLeaseDurationSeconds nodeStatusMaxImages oomScoreAdj
		podPidsLimit podsPerCore port readOnlyPort registryBurst registryPullQPS reservedMemory.[].numaNode
		shutdownGracePeriodByPodPriority.[].priority shutdownGracePeriodByPodPriority.[].shutdownGracePeriodSeconds
		tlsCurvePreferences.[] tracing.samplingRatePerMillion userNamespaces.idsPerPod`,
	}, {"a number, without quotes", isNumber, `
		memoryThrottlingFactor`,
	}, {"a duration such as 10s", isDuration, `
		authentication.webhook.cacheTTL authorization.webhook.cacheAuthorizedTTL authorization.webhook.cacheUnauthorizedTTL
		containerLogMonitorInterval cpuCFSQuotaPeriod cpuManagerReconcilePeriod crashLoopBackOff.maxContainerRestartPeriod
		evictionPressureTransitionPeriod fileCheckFrequency httpCheckFrequency imageMaximumGCAge imageMinimumGCAge
		nodeStatusReportFrequency nodeStatusUpdateFrequency runtimeRequestTimeout shutdownGracePeriod
		shutdownGracePeriodCriticalPods streamingConnectionIdleTimeout syncFrequency volumeStatsAggPeriod`,
	}}
}

func is[T any](value any) bool {
	_, isOfType := value.(T)
	return isOfType
}

func isNumber(value any) bool { return is[int](value) || is[int64](value) || is[float64](value) }

// isWholeNumber takes 1.0 too, which becomes 1 in JSON.
func isWholeNumber(value any) bool {
	number, isFloat := value.(float64)
	return isNumber(value) && (!isFloat || number == math.Trunc(number))
}

func isDuration(value any) bool {
	text, _ := value.(string)
	_, err := time.ParseDuration(text)
	return err == nil
}

// checkTypes takes a decoded YAML document. Its error has only words of the table above, and so quotes nothing.
func checkTypes(document any) error {
	for _, want := range fieldTypes() {
		for path := range strings.FieldsSeq(want.paths) {
			if err := want.check(document, "", strings.Split(path, ".")); err != nil {
				return err
			}
		}
	}
	return nil
}

// check follows the rest of a path from a value, which is called name.
func (t fieldType) check(value any, name string, rest []string) error {
	if value == nil {
		return nil
	}
	if len(rest) == 0 {
		if !t.accepts(value) {
			return fmt.Errorf("%s must be %s", name, t.name)
		}
		return nil
	}
	children, childName, err := childrenOf(value, name, rest[0])
	if err != nil {
		return err
	}
	for _, child := range children {
		if err := t.check(child, childName, rest[1:]); err != nil {
			return err
		}
	}
	return nil
}

// childrenOf takes one step of a path.
func childrenOf(value any, name, step string) (children []any, childName string, err error) {
	list, isList := value.([]any)
	object, isMap := value.(map[any]any)
	switch {
	case step == "[]" && isList:
		return list, "each item of " + name, nil
	case step == "[]":
		return nil, "", fmt.Errorf("%s must be a list", name)
	case !isMap:
		return nil, "", fmt.Errorf("%s must be a map", name)
	case step == "*":
		return slices.Collect(maps.Values(object)), "each value of " + name, nil
	case name == "":
		return []any{object[step]}, step, nil
	default:
		return []any{object[step]}, step + " in " + name, nil
	}
}
