package check

import "math"

// A content is what a variable holds at some point of a segment.
type content struct {
	source variable // what this variable held at the segment's entry; if negative, garbage or a def of the segment
	width  int16    // bytes that survived the moves so far
	stale  bool     // it was no root at a safepoint
	moved  bool     // by an edit that is no save or restore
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
	need
}

// A need is what a read asks of a place, beyond that it holds the value.
type need struct {
	size int16 // so many of its bytes
	kind needKind
}

type needKind uint8

const (
	anyCopy     needKind = iota
	freshCopy            // of a reference: a root at each safepoint on the way
	constantRef          // a reference that missed a safepoint, and so must be one that never moves
	savedCopy            // of a caller's value: carried only by the edits that unwind tables know of
)

// A verdict is what one segment says of a claim.
type verdict uint8

const (
	proved verdict = iota
	open           // it holds if the sources are equal at the segment's entry
	different
	narrowed
	stale
	unwritten
	unrecorded
)

func (v verdict) String() string {
	return [...]string{
		different:  "they can differ",
		narrowed:   "a part of it is lost",
		stale:      "it is no root at a safepoint",
		unwritten:  "nothing has been written",
		unrecorded: "an edit that is no save or restore carries it",
	}[v]
}

// settle judges the claim that a place holds a value, given the source of the one and the content of the other. If the
// claim stays open, it also returns what is needed of the sources.
func (v *variables) settle(n need, source variable, held content) (verdict, need) {
	isDefOfRef := held.source < 0 && held.source&1 == 0
	if source == v.collector && (isDefOfRef || v.isConstantRef(held.source)) {
		source = held.source
	}
	if held.stale && n.kind == freshCopy {
		n.kind = constantRef
	}
	switch same := held.source == source; {
	case !same && (held.source < 0 || source < 0):
		return different, n
	case held.width < n.size:
		return narrowed, n
	case n.kind == constantRef && (source < 0 || !v.hasConstantRefs):
		return stale, n
	case n.kind == savedCopy && held.moved:
		return unrecorded, n
	case same:
		return proved, n
	default:
		return open, n
	}
}
