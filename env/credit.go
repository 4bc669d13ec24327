package env

// Creditor is an encoder that can tell what each unit earned. Where hundreds of
// units share one reward, a trainer learns far sooner from that.
type Creditor interface {
	Encoder
	// Credit appends what came of the turn between the last two calls of Observe,
	// with at least one entry for each unit that had a choice in it. The weights
	// are those of [Game.RewardTerms]. It changes nothing that Observe depends on.
	Credit(credits []Credit, weights []float32) []Credit
}

// NoHeir is the heir of a unit that is gone.
const NoHeir = -1

// Credit is one unit's reward, and its claim on the future of another. A unit
// with several heirs has an entry for each, and their rewards add up.
type Credit struct {
	Unit   int32 // in the observation before
	Reward float32
	// Heir is what has become of the unit in the new observation, or [NoHeir]. The
	// unit is owed a Share of all that its heir will earn: less than 1 if it merged
	// with others. A network gives no value to an heir that has no choice.
	Heir  int32
	Share float32
	// Successor marks an heir that is another unit, such as one that this has built.
	Successor bool
}

// HasCredit reports whether the encoding's encoders are, or wrap, a [Creditor].
func (e *Env) HasCredit() bool {
	_, ok := EncoderAs[Creditor](e.encoders[0])
	return ok
}

// Credit appends what each unit of a seat earned in the last Step, in which the
// seat must have acted. It appends nothing unless [Env.HasCredit]. Terms from
// [RegisterTerm], of which an encoder knows nothing, are split evenly among the units.
func (e *Env) Credit(credits []Credit, seat int) []Credit {
	creditor, ok := EncoderAs[Creditor](e.encoders[seat])
	if !ok {
		return credits
	}
	before, firstAdded := len(credits), len(e.weights)-len(e.meters[seat])
	credits = creditor.Credit(credits, e.weights)
	var added float32
	for i, term := range e.out.RowTerms(seat)[firstAdded:] {
		added += float32(e.weights[firstAdded+i] * term)
	}
	if added != 0 {
		e.split(added, credits[before:])
	}
	return credits
}

// split gives each unit one share, however many entries it has.
func (e *Env) split(reward float32, credits []Credit) {
	var units float32
	for _, credit := range credits {
		if !e.credited[credit.Unit] {
			e.credited[credit.Unit] = true
			units++
		}
	}
	for i, credit := range credits {
		if e.credited[credit.Unit] {
			e.credited[credit.Unit] = false
			credits[i].Reward += reward / units
		}
	}
}
