package avo

import (
	"slices"
	"strings"

	avoir "github.com/mmcloughlin/avo/ir"
)

// A directive is a comment such as "#ifdef GOAMD64_v3". avo cannot print the real thing, so generators write these and
// strip the slashes afterwards. The code must be right whether they do or not.
type directive uint8

const (
	noDirective directive = iota
	ifDirective
	elseDirective
	endDirective
)

func parseDirective(line string) directive {
	rest, hasHash := strings.CutPrefix(strings.TrimSpace(line), "#")
	words := strings.Fields(rest)
	if !hasHash || len(words) == 0 {
		return noDirective
	}
	switch words[0] {
	case "ifdef", "ifndef":
		return ifDirective
	case "else":
		return elseDirective
	case "endif":
		return endDirective
	default:
		return noDirective
	}
}

func directiveOf(node avoir.Node) directive {
	if comment, ok := node.(*avoir.Comment); ok && len(comment.Lines) == 1 {
		return parseDirective(comment.Lines[0])
	}
	return noDirective
}

// separateDirectives gives each directive a comment of its own, which prints the same.
func separateDirectives(nodes []avoir.Node) (separated []avoir.Node) {
	isDirective := func(line string) bool { return parseDirective(line) != noDirective }
	for _, node := range nodes {
		if comment, ok := node.(*avoir.Comment); ok && slices.ContainsFunc(comment.Lines, isDirective) {
			for _, line := range comment.Lines {
				separated = append(separated, avoir.NewComment(line))
			}
		} else {
			separated = append(separated, node)
		}
	}
	return separated
}

// linkDirectives lets control skip each arm. A directive with no partner in the function stays a plain comment.
func (f *flow) linkDirectives() {
	var open []int // the directive that begins each enclosing arm
	for k, s := range f.steps {
		innermost := len(open) - 1
		switch {
		case s.directive == ifDirective:
			open = append(open, k)
		case s.directive == elseDirective && innermost >= 0 && k+1 < len(f.steps):
			f.steps[open[innermost]].target, open[innermost] = k+1, k
		case s.directive == endDirective && innermost >= 0:
			f.steps[open[innermost]].target, open = k, open[:innermost]
		}
	}
}
