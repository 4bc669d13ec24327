package builtin_test

import (
	"fmt"

	_ "github.com/salvo/salvo/builtin"
	"github.com/salvo/salvo/env"
)

func Example() {
	fmt.Println(env.Names())
	// Output: [halite1 halite4 tiles tyckiting]
}
