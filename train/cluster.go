package train

import (
	"slices"

	"github.com/salvo/salvo/agents"
	jobs "github.com/salvo/salvo/internal/remote"
	"github.com/salvo/salvo/train/internal/league"
	"github.com/salvo/salvo/train/internal/remote"
)

const jobKind = "train"

func init() { jobs.Register(jobKind, openService) }

// jobSpec is what a worker is told once.
type jobSpec struct {
	Game, Settings string
	Opponents      []agents.Packed
	Teacher        []agents.Packed // at most one
}

func (t *trainer) remoteShards(named namedAgents, options Options) (league.Shards, error) {
	s, opponents := t.settings, len(named.opponents)
	packed, programs, err := agents.Pack(s.game(), named.all())
	if err != nil {
		return nil, err
	}
	offer := jobs.Offer{Kind: jobKind, About: "training in " + s.game(), Unit: "steps", Programs: programs}
	if offer.Spec, err = jobs.Encode(jobSpec{s.game(), s.TOML(), packed[:opponents], packed[opponents:]}); err != nil {
		return nil, err
	}
	return remote.NewShards(&t.plan.Setup, t.plan.untrained, options.Cluster, offer, t.workers)
}

// openService makes a worker's side of a run.
func openService(host *jobs.Host, message []byte) (jobs.Service, error) {
	var spec jobSpec
	if err := jobs.Decode(message, &spec); err != nil {
		return nil, err
	}
	s, err := parseSettings(spec.Game, spec.Settings)
	if err != nil {
		return nil, err
	}
	planned, err := s.plan()
	if err != nil {
		return nil, err
	}
	named, err := agents.Unpack(spec.Game, slices.Concat(spec.Opponents, spec.Teacher), host.Programs())
	if err != nil {
		return nil, err
	}
	if len(spec.Teacher) > 0 {
		planned.TeacherAgent = &named[len(spec.Opponents)]
	}
	opponents, err := league.New(named[:len(spec.Opponents)], s.Env())
	if err != nil {
		return nil, err
	}
	return remote.NewService(host, &planned.Setup, planned.untrained, opponents)
}
