// Package builtin registers every game, bot and protocol that ships with salvo.
// Import it for that effect alone:
//
//	import _ "github.com/salvo/salvo/builtin"
package builtin
