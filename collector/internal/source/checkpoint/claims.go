package checkpoint

import (
	"encoding/json"
	"hash/crc32"
	"maps"
	"slices"
	"strings"

	"github.com/podresources/podresources-exporter/collector/snapshot"
)

const claimsLayout = "DRA manager"

// claimState is what is read of the DRA manager's state.
type claimState struct {
	APIVersion         string
	ClaimInfoStateList []struct {
		ClaimName, Namespace string
		PodUIDs              map[string]struct{}
		DriverState          map[string]struct {
			Devices []struct{ PoolName, DeviceName, ShareID string }
		}
	}
}

// isOldClaimState tells the DRA manager's state of Kubernetes 1.27 to 1.31.
func isOldClaimState(name string, file object) bool {
	return string(file["version"]) == `"v1"` && file.hasOnly("version", "entries", "checksum") && (name == claimsFile || !IsStateFile(name))
}

// decodeClaims reads the DRA manager's state of Kubernetes 1.32 and later.
func (d *decoder) decodeClaims(file object) error {
	d.Layout = claimsLayout
	var stored uint32
	data, err := file.appendText(nil, "Data")
	if err != nil || file.get("Checksum", &stored) != nil {
		return errShape
	}
	if stored != crc32.ChecksumIEEE(data) {
		return errChecksum
	}
	if hasTooManyValues(data) {
		return errBudget
	}
	var state claimState
	if json.Unmarshal(data, &state) != nil || !strings.HasPrefix(state.APIVersion, "checkpoint.dra.kubelet.k8s.io/") {
		return errLayout
	}
	for _, claim := range state.ClaimInfoStateList {
		var devices []snapshot.DRADevice
		for _, driver := range slices.Sorted(maps.Keys(claim.DriverState)) {
			for _, device := range claim.DriverState[driver].Devices {
				devices = append(devices, snapshot.DRADevice{Claim: claim.ClaimName, Driver: driver, Pool: device.PoolName, Device: device.DeviceName, ShareID: device.ShareID})
			}
		}
		devices = devices[:min(len(devices), maxDevicesOfClaim)]
		if err := d.spend(len(claim.PodUIDs) * (1 + len(devices))); err != nil {
			return err
		}
		for uid := range claim.PodUIDs {
			pod := d.pod(uid)
			pod.Namespace = claim.Namespace
			pod.DRA = append(pod.DRA, devices...)
		}
	}
	return nil
}

// maxDevicesOfClaim is twice what the API allows. It bounds the product of a claim's devices and its pods.
const maxDevicesOfClaim = 64
