//go:build generators

package avo

// Each generator imports this. The go command overlooks build tags in go get, so getting this package gets all that a
// generator needs, and nothing is linked.
import _ "github.com/mmcloughlin/avo/build"
