package train

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"slices"

	"github.com/salvo/salvo/agents"
	"github.com/salvo/salvo/agents/policy"
	"github.com/salvo/salvo/env"
	"github.com/salvo/salvo/internal/printable"
)

// On a cluster, an update is one exchange with each worker for the play, and one
// for each minibatch. The parts that workers hold are the bundles of ppo.bundle shards.
// The trainer keeps every shard's state as the update began, so a worker that takes
// over a bundle, at whatever step, plays the update again and joins in.

const (
	trainingKind = "train"
	playStep     = -1 // the minibatches are the steps from 0
)

// trainingSpec is what a worker is told once.
type trainingSpec struct {
	Game, Settings string
	Opponents      []agents.Packed
	Teacher        []agents.Packed // at most one
}

// order asks a worker for one step of some bundles. Its vectors are the learner's
// weights at the start of the update and any anchor's, if it has a briefing, and
// then the learner's present weights, if a minibatch has changed them.
type order struct {
	Update, Step int
	Bundles      []int
	Keep         []int // the other bundles that stay with the worker
	Loss         lossWeights
	Briefing     *briefing // if any shard has to play
}

// lossWeights is a [policy.Loss] without its network.
type lossWeights struct{ Clip, Entropy, Value, Imitation, Anchor, Scale float32 }

// briefing is a round as it is sent.
type briefing struct {
	Schedule   schedule
	Anchored   bool
	RecordAll  bool
	RecordNext []int // shards
	// Members are the league's, in its order, and then those that are only still in games.
	Members []sentMember
	InPlay  int
	Handed  []handedShard // those that the worker does not have
}

type sentMember struct {
	ID, Update int
	Name       string
	Recent     tally
	Policy     []byte // a past self's, unless the worker has it
}

type handedShard struct {
	Index int
	State savedShard
}

// answer has an entry for each shard of the order. After a minibatch its vectors
// are the bundles' gradients, with those of the run's leading bundles added up.
type answer struct {
	Update, Step int
	Failure      string
	Played       []playedShard
	Learned      []learnedShard
	NaN          string
}

type playedShard struct {
	State               savedShard
	Steps, Kept         int
	Advantages, Returns [3]float64
	Finished            []sentGame
	Faults              []string
	Recorded            []recordedGame
}

type sentGame struct {
	Rival, Turns int
	Rated        bool
	Score        float64
}

type learnedShard struct {
	Stats  policy.Stats
	Random uint64
}

// shardsOf lists the shards of some bundles.
func (p PPOSettings) shardsOf(bundles []int) (shards []int) {
	for _, bundle := range bundles {
		for i := bundle * p.Bundle; i < min((bundle+1)*p.Bundle, p.Shards); i++ {
			shards = append(shards, i)
		}
	}
	return shards
}

// leading counts the bundles that are the run's first. Only their gradients can be
// added before the others are known.
func leading(bundles []int) (count int) {
	for count < len(bundles) && bundles[count] == count {
		count++
	}
	return count
}

func (s *shard) played() (sent playedShard, err error) {
	sent = playedShard{Steps: len(s.steps), Kept: len(s.order), Advantages: s.advantages.sums(), Returns: s.returns.sums(), Recorded: s.recorded}
	for _, game := range s.finished {
		sent.Finished = append(sent.Finished, sentGame{idOf(game.rival), game.turns, game.rated, game.score})
	}
	for _, fault := range s.faults {
		sent.Faults = append(sent.Faults, fault.Error())
	}
	sent.State, err = s.save()
	return sent, err
}

func (m moments) sums() [3]float64 { return [3]float64{m.count, m.sum, m.squares} }

func (p *playedShard) harvest(members map[int]*member) harvest {
	unpack := func(sums [3]float64) moments { return moments{sums[0], sums[1], sums[2]} }
	h := harvest{steps: p.Steps, kept: p.Kept, advantages: unpack(p.Advantages), returns: unpack(p.Returns)}
	for _, game := range p.Finished {
		h.finished = append(h.finished, finishedGame{members[game.Rival], game.Turns, game.Rated, game.Score})
	}
	for _, fault := range p.Faults {
		h.faults = append(h.faults, errors.New(printable.Text(fault)))
	}
	return h
}

func (p *playedShard) check(s *Settings, variants []env.Config, shard int, members map[int]*member) error {
	if most := s.PPO.Games * s.PPO.Horizon * variants[0].Rules.Spec().Seats; p.Kept < 0 || p.Kept > p.Steps || p.Steps > most {
		return fmt.Errorf("it kept %d of %d steps, and can have played %d", p.Kept, p.Steps, most)
	}
	for _, game := range p.Finished {
		if !isKnown(members, game.Rival) || game.Turns < 0 || !isFinite(game.Score) {
			return fmt.Errorf("it has an impossible result: %+v", game)
		}
	}
	for _, game := range p.Recorded {
		if game.Table < 0 || game.Table >= s.PPO.Games {
			return fmt.Errorf("it has no table %d", game.Table)
		}
		if err := env.CheckTurns(game.Turns, s.tableConfig(variants, shard, game.Table).Rules); err != nil {
			return err
		}
	}
	return p.State.check(s, members)
}

func (saved *savedShard) check(s *Settings, members map[int]*member) error {
	if len(saved.Tables) != s.PPO.Games {
		return fmt.Errorf("it has %d tables, not %d", len(saved.Tables), s.PPO.Games)
	}
	if slices.ContainsFunc(saved.rivals(), func(id int) bool { return !isKnown(members, id) }) {
		return errors.New("it has a rival that is not in the league")
	}
	return nil
}

func isKnown(members map[int]*member, id int) bool { return id == nobody || members[id] != nil }

func (saved *savedShard) rivals() []int {
	ids := []int{saved.Past}
	for _, t := range saved.Tables {
		if len(t.Game) > 0 {
			ids = append(ids, t.Rival)
		}
	}
	return ids
}

// proof sums up a few turns of self-play and their gradient. Two programs that
// give the same are very likely to agree on the game, its encoding and the network.
func (s *Settings) proof() (string, error) {
	small := *s
	small.PPO.Shards, small.PPO.Games, small.PPO.Horizon, small.PPO.Minibatches = 1, 1, 8, 1
	planned, err := small.plan()
	if err != nil {
		return "", err
	}
	trial := newLocalSite(&small, planned, nil, 1)
	if err := trial.hire(planned.variants[:1]); err != nil {
		return "", err
	}
	r := &round{schedule: schedule{Shaping: 1}, learner: planned.untrained, league: &league{}}
	if _, err := trial.play(r); err != nil {
		return "", err
	}
	gradient, _, err := trial.learn(r, 0, policy.Loss{Clip: 0.2, Entropy: 0.01, Value: 1, Scale: 1})
	if err != nil {
		return "", err
	}
	game, encoding, err := small.Env().Resolve()
	if err != nil {
		return "", err
	}
	digest := sha256.Sum256(fmt.Append(nil, gradient))
	return fmt.Sprintf("%s version %d, %s version %d, gradient %x", game.Name, game.Version, encoding.Name, encoding.Version, digest[:6]), nil
}
