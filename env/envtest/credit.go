package envtest

import (
	"slices"

	"github.com/salvo/salvo/env"
)

// checkCredit holds an encoder that credits its units to [env.Creditor].
func (c *checker) checkCredit() {
	if _, ok := env.EncoderAs[env.Creditor](c.newEncoder()); !ok {
		return
	}
	weights := slices.Repeat([]float32{1}, len(c.game.RewardTerms()))
	for _, played := range c.episodes[:fewestEpisodes] {
		t := c.newTable(played)
		hadChoice := make([][]bool, c.spec.Seats)
		t.advance(played.turns(), func(seat int) {
			t.observe(seat).mustEqual(played.rows[t.turn][seat], "after calls of Credit")
			if t.turn > 0 {
				creditor, _ := env.EncoderAs[env.Creditor](t.encoders[seat])
				t.checkCredits(creditor.Credit(nil, weights), hadChoice[seat])
			}
			hadChoice[seat] = hadChoice[seat][:0]
			for unit := range c.layout.Units {
				hadChoice[seat] = append(hadChoice[seat], countTrue(t.unitMask(seat, unit)) > 1)
			}
		})
	}
}

// checkCredits uses up owed.
func (t *table) checkCredits(credits []env.Credit, owed []bool) {
	units := int32(t.layout.Units)
	for _, credit := range credits {
		if credit.Unit < 0 || credit.Unit >= units || credit.Heir < env.NoHeir || credit.Heir >= units {
			failf("the credit %+v names a unit outside the %d that there are", credit, units)
		}
		checkFinite("a credit's reward and share: number", []float32{credit.Reward, credit.Share})
		owed[credit.Unit] = false
	}
	if unit := slices.Index(owed, true); unit >= 0 {
		failf("unit %d had a choice, but gets no credit", unit)
	}
}
