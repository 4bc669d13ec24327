package datasets_test

import (
	"testing"

	"github.com/salvo/salvo/agents"
	"github.com/salvo/salvo/datasets"
	"github.com/salvo/salvo/env"
	"github.com/salvo/salvo/internal/cputime"
)

// BenchmarkDataset takes each game's last bot against itself through each stage.
func BenchmarkDataset(b *testing.B) {
	for _, game := range env.Names() {
		if len(agents.Bots(game)) == 0 {
			continue
		}
		b.Run(game, func(b *testing.B) {
			s := newSample(b, game)
			s.measure(b, "encode", func(*testing.B) {
				for _, record := range s.records {
					must(s.encoder.Encode(record, nil))
				}
			})
			for _, format := range []datasets.Format{datasets.Arrow, datasets.Parquet} {
				s.measure(b, "write-"+string(format), func(b *testing.B) { s.write(b, format) })
				reader := must(datasets.Open(s.write(b, format)))
				s.measure(b, "read-"+string(format), func(*testing.B) {
					for e, err := range reader.Episodes() {
						must(e, err)
					}
				})
			}
		})
	}
}

type sample struct {
	config   env.Config
	encoder  *datasets.Encoder
	records  []*env.Record
	episodes []*datasets.Episode
	rows     float64
}

func newSample(b *testing.B, game string) *sample {
	s := &sample{config: must(env.DefaultConfig(game))}
	s.config.Symmetry = true
	s.encoder = must(datasets.NewEncoder(s.config))
	rules, bots := s.config.Rules, agents.Bots(game)
	var players []env.Player
	for range rules.Spec().Seats {
		players = append(players, must(bots[len(bots)-1].New(rules)))
	}
	for size := int64(0); size < 32<<20; {
		record := &env.Record{Rules: rules}
		must(env.Play(b.Context(), rules.NewState(), players, uint64(len(s.records)), record))
		e := must(s.encoder.Encode(record, nil))
		s.records, s.episodes = append(s.records, record), append(s.episodes, e)
		s.rows, size = s.rows+float64(e.Rows), size+e.Size()
	}
	return s
}

func (s *sample) write(b *testing.B, format datasets.Format) string {
	dir, size := b.TempDir(), int64(0)
	w := must(datasets.Create(dir, datasets.Options{Env: s.config, Format: format}))
	for _, e := range s.episodes {
		size += must(e.Size(), w.Add(e))
	}
	must(dir, w.Close())
	b.ReportMetric(float64(size)/s.rows, "raw-B/row")
	b.ReportMetric(float64(must(must(datasets.Open(dir)).Summary()).Bytes)/s.rows, "disk-B/row")
	return dir
}

func (s *sample) measure(b *testing.B, name string, work func(*testing.B)) {
	b.Run(name, func(b *testing.B) {
		began := cputime.Now()
		for b.Loop() {
			work(b)
		}
		b.ReportMetric(s.rows*float64(b.N)/(cputime.Now()-began).Seconds(), "rows/CPU-s")
	})
}
