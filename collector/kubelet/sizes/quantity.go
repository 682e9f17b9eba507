package sizes

import (
	"errors"
	"strings"

	"k8s.io/apimachinery/pkg/api/resource"

	"github.com/podresources/podresources-exporter/collector/snapshot"
)

const (
	maxQuantityLength = 64
	maxExponentLength = 3
	// maxAmount leaves room to add amounts up and round them without overflow.
	maxAmount = 1 << 56
)

// The ways in which a quantity is refused.
var (
	ErrQuantityRange  = errors.New("a quantity is out of range")
	ErrQuantitySyntax = errors.New("a quantity is not a number such as 500m or 1Gi")
)

// ParseQuantity is resource.ParseQuantity, less the inputs such as 1e-999999999 that keep it busy for hours.
func ParseQuantity(text string) (resource.Quantity, error) {
	exponent := strings.IndexAny(text, "eE")
	if len(text) > maxQuantityLength || (exponent >= 0 && len(text)-exponent-1 > maxExponentLength) {
		return resource.Quantity{}, ErrQuantityRange
	}
	quantity, err := resource.ParseQuantity(text)
	if err != nil {
		return resource.Quantity{}, ErrQuantitySyntax
	}
	return quantity, nil
}

// Amount rounds a quantity up to millicores for cpu, and to whole units otherwise. Zero is Unset, and a quantity
// that is out of range is Unknown.
func Amount(resourceName string, quantity resource.Quantity) snapshot.Amount {
	if quantity.IsZero() {
		return snapshot.Unset
	}
	scale, perUnit := resource.Scale(0), 1.0
	if resourceName == snapshot.ResourceCPU {
		scale, perUnit = resource.Milli, 1000
	}
	if rough := quantity.AsApproximateFloat64() * perUnit; !(rough > 0 && rough < maxAmount) {
		return snapshot.Unknown
	}
	return snapshot.Amount(quantity.ScaledValue(scale))
}

// ParseAmount reads a quantity as Amount does. With an error it is Unknown.
func ParseAmount(resourceName, text string) (snapshot.Amount, error) {
	quantity, err := ParseQuantity(text)
	if err != nil {
		return snapshot.Unknown, err
	}
	amount := Amount(resourceName, quantity)
	if amount == snapshot.Unknown {
		return amount, ErrQuantityRange
	}
	return amount, nil
}
