package train_test

import (
	"context"
	"fmt"
	"log"

	_ "github.com/salvo/salvo/builtin"
	"github.com/salvo/salvo/train"
)

func ExampleStart() {
	settings, err := train.NewSettings("tyckiting", "net.width=32", "ppo.games=1", "league.past=0")
	if err != nil {
		log.Fatal(err)
	}
	result, err := train.Start(context.Background(), settings, train.Options{
		Steps: 500, // set Dir to keep the run, and to be able to resume it
		OnUpdate: func(u train.Update) error {
			fmt.Println("update", u.Update)
			return nil
		},
	})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(result.Stop)
	// Output:
	// update 1
	// update 2
	// steps reached
}
