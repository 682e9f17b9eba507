package findings

// runChecks returns what every check suspects. Findings of one kind keep this order.
func (n *node) runChecks() (suspects []suspect) {
	checks := []func() []suspect{
		n.KubeletNotStarting,
		n.SourcesDown,
		n.DamagedCheckpoints,
		n.ConfigRefused,
		n.UndecodableConfig,
		n.RefusedStates,
		n.LeakedCPUs,
		n.Resizes,
		n.HarmAfterResizes,
		n.OutgrownTemplates,
		n.UnavailableDevices,
		n.UnhealthyDevices,
		n.LostDevices,
		n.LostDevicesOfNode,
		n.TaintedDevices,
		n.UnusablePools,
		n.UnadvertisedDevices,
		n.StuckReleases,
		n.UnpreparedClaims,
		n.Drift,
		n.NotPinned,
		n.DisturbedCPUs,
		n.Conflicts,
	}
	for _, check := range checks {
		suspects = append(suspects, check()...)
	}
	return suspects
}
