package check

import "math"

// A content is what a variable holds at some point of a segment.
type content struct {
	source variable // what this variable held at the segment's entry; if negative, garbage or a def of the segment
	width  int16    // bytes that survived the moves so far
	stale  bool     // it was no root at a safepoint
}

const (
	garbage variable = -1
	whole            = math.MaxInt16
)

// defined returns the source that stands for the def at an index among the function's operands.
func defined(operand int, isRef bool) variable {
	if isRef {
		return variable(-2 - 2*operand)
	}
	return variable(-3 - 2*operand)
}

// A claim is that a value equals a place at the entry of a segment. Either may be a rematerialisable value instead,
// which is a constant: a variable that nothing writes.
type claim struct {
	at           position
	value, place variable
}

// A verdict is what one segment says of a claim.
type verdict uint8

const (
	proved verdict = iota
	open           // it holds if the sources are equal at the segment's entry
	different
	narrowed
	stale
	unwritten
)

func (v verdict) String() string {
	return [...]string{
		different: "they can differ",
		narrowed:  "a part of it is lost",
		stale:     "it is no root at a safepoint",
		unwritten: "nothing has been written",
	}[v]
}

// settle judges the claim that a place holds a value, given the source of the one and the content of the other.
func (v *variables) settle(value, source variable, held content) verdict {
	size, isRef := v.demands(value)
	isDefOfRef := held.source < 0 && held.source&1 == 0
	same := held.source == source || value == v.collector && isDefOfRef
	switch {
	case !same && (held.source < 0 || source < 0):
		return different
	case int(held.width) < size:
		return narrowed
	case held.stale && isRef:
		return stale
	case same:
		return proved
	default:
		return open
	}
}
