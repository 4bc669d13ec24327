// Package tests holds the tests of what spans the whole module: the direction of its
// imports, and what a release has promised to its users.
package tests
