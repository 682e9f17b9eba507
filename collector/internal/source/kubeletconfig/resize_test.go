package kubeletconfig

import "testing"

func TestAReplyGivesWhatDecidesAResize(t *testing.T) {
	config, _, err := decodeReply([]byte(`{"kubeletconfig":{"memorySwap":{"swapBehavior":"LimitedSwap"},
		"kubeReserved":{"memory":"412Mi"},"systemReserved":{"memory":"100Mi"},"evictionHard":{"memory.available":"5%"}}}`))
	if err != nil || config.SwapBehavior != "LimitedSwap" || config.ReservedBytes != 512<<20 {
		t.Errorf("got %+v and %v", config, err)
	}
}
