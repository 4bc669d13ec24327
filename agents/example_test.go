package agents_test

import (
	"fmt"
	"log"

	"github.com/salvo/salvo/agents"
	_ "github.com/salvo/salvo/builtin"
)

func ExampleFind() {
	for _, name := range []string{"spurious", "spurious:room=20", "champion"} {
		agent, err := agents.Find("tiles", name)
		if err != nil {
			log.Fatal(err)
		}
		fmt.Println(agent.Name, "is learned:", agent.Policy != nil)
	}
	// Output:
	// spurious is learned: false
	// spurious:room=20 is learned: false
	// champion is learned: true
}
