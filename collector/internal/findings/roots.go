package findings

import (
	"cmp"
	"slices"
	"time"

	"github.com/podresources/podresources-exporter/collector/snapshot"
)

// markRoots says of each confirmed finding that it is a root, or which finding explains it.
func (n *node) markRoots(findings, last []dated) {
	before := confirmedByID(last)
	causes := indexCauses(n, findings)
	for i := range findings {
		finding := &findings[i]
		if !finding.Confirmed {
			continue
		}
		old := cmp.Or(before[finding.ID], &dated{})
		cause := causes.of(finding)
		if cause == nil && finding.Stale { // what showed the link may be out of sight too
			cause = causes.byID[old.ExplainedBy]
		}
		if cause != nil && n.mayTakeOver(cause, old) {
			finding.ExplainedBy = cause.ID
			finding.RootSince = time.Time{}
		} else {
			finding.ExplainedBy = ""
			finding.RootSince = cmp.Or(old.RootSince, n.Now)
		}
	}
}

// mayTakeOver lets a cause that shows later than its effect replace it, but only until the effect's alert may have fired.
// That alert would otherwise resolve with its fault still there.
func (n *node) mayTakeOver(cause, effect *dated) bool {
	if effect.RootSince.IsZero() {
		return true
	}
	// A cause that comes and goes unconfirmed could hide its effect for good. A kubelet that does so is confirmed.
	isLasting := cause.Confirmed || cause.Kind == snapshot.KindKubeletNotStarting
	return isLasting && n.Now.Sub(effect.RootSince) < alertWait(effect.Kind)
}

// alertWait is the default wait of the alert of a kind that another can explain.
func alertWait(kind snapshot.FindingKind) time.Duration {
	switch kind {
	case snapshot.KindSourceDown, snapshot.KindCPUsLeaked,
		snapshot.KindDeviceUnavailable, snapshot.KindDeviceTainted, snapshot.KindDevicesNotAdvertised:
		return 5 * time.Minute
	default:
		return time.Minute
	}
}

// addRoots gives the state its root findings, oldest first.
func (n *node) addRoots(findings []dated, overdue []overdueResize) {
	var roots []snapshot.RootFinding
	for i := range findings {
		finding := &findings[i]
		// A resize alerts only once it is overdue. A file that is merely unsupported does so as a source that is down.
		if finding.RootSince.IsZero() || finding.Kind == snapshot.KindResize || isUnsupportedFile(finding) {
			continue
		}
		roots = append(roots, snapshot.RootFinding{
			Kind: finding.Kind, Severity: finding.Severity, Pod: *cmp.Or(finding.Pod, &snapshot.PodRef{}), Workload: finding.Workload,
			Container: finding.Container, Resource: finding.Resource, About: finding.About, Since: finding.RootSince,
		})
	}
	for _, resize := range overdue {
		roots = append(roots, snapshot.RootFinding{
			Kind: snapshot.KindResize, Severity: snapshot.Warning, Pod: resize.Pod, Workload: resize.Workload, Since: resize.Since,
		})
	}
	slices.SortStableFunc(roots, func(a, b snapshot.RootFinding) int { return a.Since.Compare(b.Since) })
	n.State.RootFindings = roots
}
