package compare_test

import (
	"context"
	"fmt"
	"log"

	_ "github.com/salvo/salvo/builtin"
	"github.com/salvo/salvo/compare"
)

// The folders come from 'salvo train --seeds 1,2,3', or from train.StartGroup.
func ExampleGroups() {
	wide, err := compare.Open("runs/wide")
	if err != nil {
		log.Fatal(err)
	}
	usual, err := compare.Open("runs/usual")
	if err != nil {
		log.Fatal(err)
	}
	result, err := compare.Groups(context.Background(), wide, usual, compare.Options{})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(result.Verdict, "with an error rate of", result.ErrorRate)
}
