package cmd_test

import (
	"context"
	"fmt"
	"io"
	"os"

	_ "github.com/salvo/salvo/builtin"
	"github.com/salvo/salvo/cmd"
)

func ExampleRun() {
	args := []string{"eval", "tiles", "greedy", "spurious", "--games", "10"}
	fmt.Println("exit code", cmd.Run(context.Background(), args, os.Stdin, io.Discard, os.Stderr))
	// Output: exit code 0
}
