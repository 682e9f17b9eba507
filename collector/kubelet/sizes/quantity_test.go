package sizes

import (
	"testing"

	"k8s.io/apimachinery/pkg/api/resource"

	"github.com/podresources/podresources-exporter/collector/snapshot"
)

func TestAmountsAreRoundedUpAndEqualSpellingsAgree(t *testing.T) {
	for _, test := range []struct {
		resource, text string
		want           snapshot.Amount
	}{
		{"cpu", "0.0001", 1}, {"cpu", "1.5", 1500}, {"cpu", "0", snapshot.Unset},
		{"memory", "1Gi", 1 << 30}, {"memory", "1024Mi", 1 << 30}, {"memory", "107374182400m", 107374183},
		{"memory", "-1", snapshot.Unknown}, {"memory", "1e30", snapshot.Unknown}, {"cpu", "9e15", snapshot.Unknown},
	} {
		if got := Amount(test.resource, resource.MustParse(test.text)); got != test.want {
			t.Errorf("%s of %s is %d, want %d", test.text, test.resource, got, test.want)
		}
	}
}

func FuzzQuantity(f *testing.F) {
	for _, text := range []string{"500m", "0.1Gi", "1e999", "1e-999999999", "1Ei"} {
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		quantity, err := ParseQuantity(text)
		if amount := Amount(snapshot.ResourceCPU, quantity); err == nil && amount.IsSet() && resource.NewMilliQuantity(int64(amount), resource.DecimalSI).Cmp(quantity) < 0 {
			t.Errorf("%d millicores is less than that", amount)
		} else if amount < snapshot.Unset {
			t.Errorf("got %d", amount)
		}
	})
}
