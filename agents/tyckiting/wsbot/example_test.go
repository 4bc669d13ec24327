package wsbot_test

import (
	"fmt"

	"github.com/salvo/salvo/agents"
	_ "github.com/salvo/salvo/agents/tyckiting/wsbot"
	"github.com/salvo/salvo/env/tyckiting"
)

// Finding the agent checks its command, and starts nothing. Each game then starts
// the program, with the address to connect to in place of {host} and {port}.
func Example() {
	client, err := agents.Find(tyckiting.Name, "exec:node cli.js -H {host} -P {port}")
	fmt.Println(client.Outside, err)
}
