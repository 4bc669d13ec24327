package halite4

import (
	"math"
	"math/big"
	"sync"
)

// Two ships are often exactly as good for two cells, and then the last bits of
// other rewards decide halite20's matching. Python's powers are nearly always
// correctly rounded and math.Pow's are not, so these are used instead.

const powerPrecision = 256

// powers lists base^0 to base^highest.
func powers(base float64, highest int) []float64 {
	list := make([]float64, highest+1)
	power := big.NewFloat(1).SetPrec(powerPrecision)
	for i := range list {
		list[i], _ = power.Float64()
		power.Mul(power, big.NewFloat(base))
	}
	return list
}

const (
	rootBits  = 9
	rootSteps = 1 << rootBits
	// tabledExponent gives a penalty far above any reward, whose last bit is moot.
	tabledExponent = 3
)

// rootsOf12 has 12^(i/rootSteps), each as a float and that float's error.
var rootsOf12 = sync.OnceValue(func() [][2]float64 {
	root := big.NewFloat(12).SetPrec(powerPrecision)
	for range rootBits {
		root.Sqrt(root)
	}
	table := make([][2]float64, tabledExponent*rootSteps+1)
	power := big.NewFloat(1).SetPrec(powerPrecision)
	for i := range table {
		table[i][0], _ = power.Float64()
		table[i][1], _ = new(big.Float).Sub(power, big.NewFloat(table[i][0])).Float64()
		power.Mul(power, root)
	}
	return table
})

// twelveTo is 12^exponent, for an exponent that is not negative.
func twelveTo(exponent float64) float64 {
	const logOf12 = 2.48490664978800031022970947983888
	if exponent > tabledExponent {
		return math.Exp(exponent * logOf12)
	}
	step := int(float64(exponent*rootSteps) + 0.5)
	near, rest := rootsOf12()[step], exponent-float64(float64(step)/rootSteps)
	return near[0] + (near[1] + float64(near[0]*math.Expm1(rest*logOf12)))
}
