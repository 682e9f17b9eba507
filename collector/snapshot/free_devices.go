package snapshot

// FreeDeviceIDs names up to limit of an account's free devices, or none where a holder's list may hide one.
func (s *Snapshot) FreeDeviceIDs(account NUMAAccount, limit int) []string {
	ids := []string{}
	if account.Free == nil || *account.Free == 0 || s.AvailabilityOf(account.Resource) != Free {
		return ids
	}
	held := map[string]bool{}
	for _, container := range EachContainer(s.Pods) {
		for _, device := range container.Holding.DevicesOf(account.Resource) {
			held[device.ID] = true
		}
	}
	for _, device := range s.Allocatable.DevicesOf(account.Resource) {
		isFree := !held[device.ID] && !s.IsHeldElsewhere(account.Resource, device.ID)
		if isFree && device.NUMA.Same(account.NUMA) && len(ids) < limit {
			ids = append(ids, device.ID)
		}
	}
	return ids
}
