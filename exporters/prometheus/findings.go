package prometheus

import (
	"cmp"

	"github.com/podresources/podresources-exporter/collector/snapshot"
)

// maxRejectedPods bounds the series of a controller that makes one doomed pod after another.
const maxRejectedPods = 20

// maxFindingsOfKind bounds the series when one fault touches every pod or device.
const maxFindingsOfKind = 100

// collectFindings makes one series of findings with equal labels. Past the cap, the least severe are left out.
func collectFindings(snap *snapshot.Snapshot, s *series) {
	seen, counts := map[[7]string]bool{}, map[snapshot.FindingKind]int{}
	for _, severity := range snapshot.Severities() {
		for i := range snap.Findings {
			finding := &snap.Findings[i]
			if !finding.Confirmed || finding.Severity != severity {
				continue
			}
			pod := cmp.Or(finding.Pod, &snapshot.PodRef{})
			for _, subject := range subjectsOf(finding.About) {
				labels := [7]string{string(finding.Kind), string(severity), pod.Namespace, pod.Name, pod.UID, finding.Container, subject}
				if !seen[labels] && counts[finding.Kind] < maxFindingsOfKind {
					seen[labels] = true
					counts[finding.Kind]++
					s.add(1, labels[:]...)
				}
			}
		}
	}
}

// rootFamilies returns what the alerts compare. Both have the time of the poll, so they must come from one snapshot.
func rootFamilies() []family {
	return []family{{
		name:    "poll_timestamp_seconds",
		help:    "When the poll that this scrape shows was made.",
		collect: func(snap *snapshot.Snapshot, s *series) { s.add(float64(snap.TakenAt.Unix())) },
	}, {
		name:    "root_finding_timestamp_seconds",
		labels:  append([]string{"kind", "severity"}, containerLabels("subject", "resource", "workload_type", "workload")...),
		help:    "The time of the poll, for a confirmed finding that no other explains, or a resize that has waited too long.",
		collect: collectRootFindings,
	}}
}

// collectRootFindings makes one series of those with equal labels. Past the cap, the newest are left out.
func collectRootFindings(snap *snapshot.Snapshot, s *series) {
	seen := map[[10]string]bool{}
	counts := map[snapshot.FindingKind]int{}
	for i := range snap.RootFindings {
		root := &snap.RootFindings[i]
		for _, subject := range subjectsOf(root.About) {
			labels := [10]string{
				string(root.Kind), string(root.Severity), root.Pod.Namespace, root.Pod.Name, root.Pod.UID, root.Container,
				subject, root.Resource, root.Workload.Type, root.Workload.Name,
			}
			if !seen[labels] && counts[root.Kind] < maxFindingsOfKind {
				seen[labels] = true
				counts[root.Kind]++
				s.add(float64(snap.TakenAt.Unix()), labels[:]...)
			}
		}
	}
}

func subjectsOf(about []string) []string {
	if len(about) == 0 {
		return []string{""}
	}
	return about
}

// findingFamilies returns the findings, with drift, conflicts, rejections and the condition of the checkpoints.
func findingFamilies() []family {
	drifted := func(drift []snapshot.Drift, s *series) {
		for _, setting := range drift {
			if setting.Confirmed {
				s.add(1, setting.Setting)
			}
		}
	}
	return []family{{
		name: "finding", labels: append([]string{"kind", "severity"}, containerLabels("subject")...),
		help:    "A confirmed finding: something on the node that needs a person.",
		collect: collectFindings,
	}, {
		name: "container_cgroup_drift", labels: containerLabels("setting"),
		help:   "A setting on which a container's cgroup has disagreed with the kubelet for 30 seconds.",
		ofPods: perContainer(func(c *snapshot.Container, s *series) { drifted(c.Drift, s) }),
	}, {
		name: "pod_cgroup_drift", labels: podLabels("setting"),
		help:   "A limit on which a pod's own cgroup has allowed too little for 30 seconds.",
		ofPods: perPod(func(pod *snapshot.Pod, s *series) { drifted(pod.Drift, s) }),
	}, {
		name: "containers_unchecked", labels: []string{"reason"},
		help: "Running containers that drift cannot judge.",
		collect: func(snap *snapshot.Snapshot, s *series) {
			counts := map[[2]string]int{}
			for i := range snap.Pods {
				for j := range snap.Pods[i].Containers {
					if reason := snap.Pods[i].Containers[j].Unchecked; reason != "" {
						counts[[2]string{string(reason)}]++
					}
				}
			}
			addCounts(s, counts)
		},
	}, {
		name: "feature_available", labels: []string{"feature"},
		help: "1 if this configuration can see a feature at all, else 0.",
		collect: func(snap *snapshot.Snapshot, s *series) {
			for _, feature := range snap.Features {
				s.add(oneIf(feature.Available), string(feature.Name))
			}
		},
	}, {
		name: "assignment_conflicts", labels: []string{"resource"},
		help: "Devices or exclusive CPUs that two unfinished pods have both held for a minute.",
		collect: func(snap *snapshot.Snapshot, s *series) {
			counts := map[[2]string]int{}
			for _, conflict := range snap.Conflicts {
				if conflict.Confirmed {
					counts[[2]string{conflict.Resource}] += len(conflict.IDs)
				}
			}
			addCounts(s, counts)
		},
	}, {
		name: "pods_rejected", labels: []string{"namespace", "reason"},
		help: "Failed pods that the kubelet refused at admission.",
		collect: func(snap *snapshot.Snapshot, s *series) {
			counts := map[[2]string]int{}
			for i := range snap.Rejected {
				counts[[2]string{snap.Rejected[i].Namespace, snap.Rejected[i].Status.Rejection.Reason}]++
			}
			addCounts(s, counts)
		},
	}, {
		name: "pod_rejected_timestamp_seconds", labels: podLabels("reason"),
		help: "When the kubelet refused a pod at admission, for the 20 newest.",
		collect: func(snap *snapshot.Snapshot, s *series) {
			for i := range min(len(snap.Rejected), maxRejectedPods) {
				if pod := &snap.Rejected[i]; !pod.Status.RejectedAt().IsZero() {
					s.add(seconds(pod.Status.RejectedAt()), pod.Namespace, pod.Name, pod.UID, pod.Status.Rejection.Reason)
				}
			}
		},
	}, {
		name: "checkpoint_state", labels: []string{"file", "state"},
		help: "The condition of one of the kubelet's state files.",
		collect: func(snap *snapshot.Snapshot, s *series) {
			for _, file := range snap.Checkpoints {
				s.add(1, file.File, string(file.State))
			}
		},
	}, {
		name: "checkpoint_orphans", labels: []string{"file"},
		help: "Entries in a state file whose pod has been gone for 30 seconds. They are normal.",
		collect: func(snap *snapshot.Snapshot, s *series) {
			for _, file := range snap.Checkpoints {
				if file.Orphans != nil {
					s.add(float64(*file.Orphans), file.File)
				}
			}
		},
	}}
}
