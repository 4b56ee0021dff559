// Package recipes is the code of docs/recipes.md, as tests. Each describes a function, emits it for amd64 and runs it,
// against a runtime that moves every object and destroys every register that it may.
//
//	go test ./examples/recipes -run TestGuard -v    # with the listings
package recipes
