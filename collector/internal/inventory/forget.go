package inventory

import (
	"github.com/podresources/podresources-exporter/collector/internal/polldata"
	"github.com/podresources/podresources-exporter/collector/snapshot"
)

// forgetOnRequest forgets the missing devices when the Node's annotation gets a new value. The first value that is ever
// read asks for nothing, since it may be old. A request waits until the kubelet says what it offers now.
func (k *Keeper) forgetOnRequest(in *polldata.Inputs) {
	if !in.Node.Fresh {
		return
	}
	value := in.Node.Value.ForgetLostDevices
	if k.forgetValue != nil && value != "" && value != *k.forgetValue {
		if !in.Allocatable.Fresh {
			return
		}
		k.offers.forgetMissing()
	}
	k.forgetValue = &value
}

func (o *offers) forgetMissing() {
	o.missing = snapshot.Holding{}
	o.missingSince = nil
	clear(o.most)
	for _, group := range o.last.Devices {
		o.most[group.Resource] = len(group.Devices)
	}
}
