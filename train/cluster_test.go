package train

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/salvo/salvo/internal/remote"
	"github.com/salvo/salvo/internal/rng"
)

// unruly is a cluster in memory that moves bundles at any step, loses answers, and
// delivers old orders again.
type unruly struct {
	random   rng.Stream
	odds     int // against each mishap; 0 for none
	services []remote.Service
	holders  []int
	cores    int
	sent     [][][]byte // to each worker
	answers  [][]byte
	// intercept, if not nil, sees each exchange first, and may end it.
	intercept func() error
	// forged, if not nil, is tried as each answer first.
	forged []byte
}

// link makes it a whole cluster, whose Close is not its job's.
type link struct{ *unruly }

func (link) URL() string { return "" }
func (link) Close()      {}

func (u *unruly) Open(_ context.Context, offer remote.Offer) (remote.Job, error) {
	u.services, u.holders, u.sent = nil, make([]int, offer.Parts), make([][][]byte, 3)
	for cores := range u.sent {
		service, err := remote.NewHost(1+cores, nil).Open(offer)
		if err != nil {
			return nil, err
		}
		if service.Proof() != offer.Proof {
			return nil, fmt.Errorf("the proof is %s, not %s", service.Proof(), offer.Proof)
		}
		u.services = append(u.services, service)
	}
	return u, nil
}

func (u *unruly) mishap() bool { return u.odds > 0 && u.random.IntN(u.odds) == 0 }

func (u *unruly) Exchange(ctx context.Context, ask func(string, []int) (remote.Request, error)) error {
	if u.intercept != nil {
		if err := u.intercept(); err != nil {
			return err
		}
	}
	done := make([]bool, len(u.holders))
	for slices.Contains(done, false) {
		worker := u.random.IntN(len(u.services))
		var parts []int
		for part := range u.holders {
			if u.mishap() && u.random.IntN(u.odds) == 0 {
				u.holders[part] = u.random.IntN(len(u.services))
			}
			if u.holders[part] == worker && !done[part] {
				parts = append(parts, part)
			}
		}
		if len(parts) == 0 {
			continue
		}
		request, err := ask(fmt.Sprint(worker), parts)
		if err != nil {
			return err
		}
		if old := u.sent[worker]; len(old) > 0 && u.mishap() {
			_, _ = u.services[worker].Serve(ctx, old[max(0, len(old)-1-u.random.IntN(20))])
		}
		u.sent[worker] = append(u.sent[worker], request.Data)
		answer, err := u.services[worker].Serve(ctx, request.Data)
		if err != nil && u.odds == 0 {
			return err
		}
		if err != nil || u.mishap() {
			continue
		}
		if u.forged != nil {
			_, _ = u.services[worker].Serve(ctx, u.forged) // an error is fine, and a panic is not
			_, _ = request.Accept(u.forged)
		}
		if _, err := request.Accept(answer); err != nil {
			return err
		}
		u.answers = append(u.answers, answer)
		for _, part := range parts {
			done[part] = true
		}
	}
	return nil
}

func (u *unruly) Do(context.Context, []byte, remote.Accept) error { return errors.ErrUnsupported }
func (u *unruly) Cores() int                                      { return max(u.cores, 1) }
func (u *unruly) Close() error                                    { return nil }

var everyFeature = []string{
	"ppo.shards=5", "ppo.epochs=2", "teacher.agent=sharp", "teacher.updates=2", "teacher.weight=0.1", "anchor.weight=0.1", "warmup.rules=hp=2", "warmup.updates=3",
}

func TestNoMishapOnAClusterChangesTheRun(t *testing.T) {
	for seed, set := range [][]string{{"ppo.keep=0.7", "ppo.bundle=2"}, {"anchor.to=average", "trajectories.keep=all"}, eventful} {
		settings, alone, spread := tiny(t, slices.Concat(everyFeature, set)...), t.TempDir(), t.TempDir()
		mustStart(t, settings, Options{Dir: alone, Steps: 4000})
		mustStart(t, settings, Options{Dir: spread, Steps: 1000})
		mustResume(t, Options{Dir: spread, Steps: 3000, Cluster: remote.Over(link{&unruly{random: rng.New(uint64(seed)), odds: 4}})})
		mustResume(t, Options{Dir: spread, Steps: 4000})
		sameRun(t, fmt.Sprint(set), readRun(t, spread), readRun(t, alone))
	}
}

func TestIdleCoresOfAClusterAreNamedOnce(t *testing.T) {
	for cores, want := range map[int]int{3: 0, 10: 1} {
		said := ""
		mustStart(t, tiny(t), Options{Steps: 300, Cluster: remote.Over(link{&unruly{cores: cores}}), OnWarning: func(message string) { said += message }})
		if strings.Count(said, "7 of 10 cores stand idle") != want || want == 0 && said != "" {
			t.Errorf("%d cores for 3 shards: %q", cores, said)
		}
	}
}

func TestAnAbandonedUpdateLeavesNoTrace(t *testing.T) {
	settings, alone, spread := tiny(t, everyFeature...), t.TempDir(), t.TempDir()
	mustStart(t, settings, Options{Dir: alone, Steps: 1500})
	ctx, cancel := context.WithCancel(t.Context())
	exchanges, cluster := 0, &unruly{random: rng.New(1), odds: 4}
	cluster.intercept = func() error {
		if exchanges++; exchanges == 6*(1+settings.PPO.Epochs*settings.PPO.Minibatches) { // the last minibatch of the sixth update
			cancel()
		}
		return ctx.Err()
	}
	if result, err := Start(ctx, settings, Options{Dir: spread, Cluster: remote.Over(link{cluster})}); err != nil || result.Updates != 5 {
		t.Fatalf("got %+v, %v", result, err)
	}
	mustResume(t, Options{Dir: spread, Steps: 1500, Cluster: remote.Over(link{&unruly{}})})
	sameRun(t, "abandoned", readRun(t, spread), readRun(t, alone))
}

func TestWorkersSayWhereANaNComesFrom(t *testing.T) {
	_, err := Start(t.Context(), tiny(t, "reward.result=1e39"), Options{Steps: 1e6, Cluster: remote.Over(link{&unruly{}})})
	if err == nil || !strings.Contains(err.Error(), "a reward is") {
		t.Error(err)
	}
}

// The input is tried as an order to a worker, and as an answer to the trainer.
func FuzzClusterMessages(f *testing.F) {
	settings, cluster := tiny(f, "net.width=2", "ppo.shards=1", "ppo.games=1"), &unruly{}
	mustStart(f, settings, Options{Steps: 20, Cluster: remote.Over(link{cluster})})
	for _, message := range slices.Concat(cluster.sent[0], cluster.answers) {
		f.Add(message)
	}
	f.Fuzz(func(t *testing.T, message []byte) {
		_, _ = Start(t.Context(), settings, Options{Steps: 1, Cluster: remote.Over(link{&unruly{forged: message}})})
	})
}
