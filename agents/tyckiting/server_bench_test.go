package tyckiting

import (
	"bytes"
	"context"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"testing"

	"github.com/coder/websocket"

	"github.com/salvo/salvo/agents/tyckiting/internal/wire"
	"github.com/salvo/salvo/internal/cputime"
)

// The benchmark's clients are copies of the test binary, so that their time is
// not counted as the server's.
const benchURL = "SALVO_BENCH_CLIENT"

func TestMain(m *testing.M) {
	if url := os.Getenv(benchURL); url != "" {
		scanForever(url)
		return
	}
	m.Run()
}

// scanForever gives three bots a radar order in every round, whichever ids they have.
func scanForever(url string) {
	ctx := context.Background()
	socket, _, err := websocket.Dial(ctx, url, nil)
	for first := 0; err == nil; {
		var text []byte
		_, text, err = socket.Read(ctx)
		switch {
		case bytes.HasPrefix(text, []byte(`{"type":"connected"`)):
			_ = socket.Write(ctx, websocket.MessageText, wire.Join("scanner"))
		case bytes.HasPrefix(text, []byte(`{"type":"start"`)):
			_, _ = fmt.Sscanf(string(text[bytes.Index(text, []byte(`"botId"`)):]), `"botId":%d`, &first)
		case bytes.HasPrefix(text, []byte(`{"type":"events"`)):
			const scan = `{"type":"radar","botId":%d,"pos":{"x":%d,"y":-3}}`
			_ = socket.Write(ctx, websocket.MessageText, fmt.Appendf(nil,
				`{"type":"actions","roundId":0,"actions":[`+scan+`,`+scan+`,`+scan+`]}`, first, -6, first+1, 1, first+2, 8))
		}
	}
}

func BenchmarkOverdrive(b *testing.B) {
	const rounds = 20_000
	for _, logged := range []bool{false, true} {
		b.Run(fmt.Sprint("log=", logged), func(b *testing.B) {
			options := ServerOptions{Rules: overdrive(rounds), Notes: io.Discard, Finished: func(ServerResult) {}}
			if logged {
				options.LogFile = filepath.Join(b.TempDir(), "game.json")
			}
			defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(1)) // as the command does
			began := cputime.Now()
			for b.Loop() {
				serveScanners(b, options)
			}
			b.ReportMetric(float64(rounds*b.N)/(cputime.Now()-began).Seconds(), "rounds/cpu-s")
		})
	}
}

func serveScanners(b *testing.B, options ServerOptions) {
	var scanners []*exec.Cmd
	options.Listening = func(urls []string) {
		for range 2 {
			scanner := exec.CommandContext(b.Context(), os.Args[0])
			scanner.Env = append(os.Environ(), benchURL+"="+urls[0])
			if err := scanner.Start(); err != nil {
				b.Fatal(err)
			}
			scanners = append(scanners, scanner)
		}
	}
	if err := Serve(b.Context(), options); err != nil {
		b.Fatal(err)
	}
	for _, scanner := range scanners {
		_ = scanner.Wait()
	}
}
