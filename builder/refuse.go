package builder

import (
	"errors"
	"slices"

	"github.com/regalloc/regalloc/graph"
	"github.com/regalloc/regalloc/internal/mem"
	"github.com/regalloc/regalloc/internal/ssa"
	"github.com/regalloc/regalloc/live"
)

// A remedy is the gentlest step that makes a refused piece smaller.
type remedy uint8

const (
	pinOperands   remedy = iota // it spans no gap: it serves one instruction, which the exact solver must place
	dropLocal                   // it spans only short gaps within a block
	dropContested               // it spans gaps that cross a border or a peak; the short ones may stay, as linked pieces
	pinRelated                  // it is related to another operand: pinning that instruction costs moves and no spill
)

// Spill changes the plan so that no refused piece is built again, and returns how many there were.
//
// This is why the allocator's loop ends. Each piece spans some of a gap, or is the place of an operand. So for each
// refused piece, Spill either stops holding a gap or pins an instruction. Nothing ever holds that gap again or unpins
// that instruction, and with no gap held and every instruction pinned the graph has no node to refuse.
//
// With harshly set, it takes every step that it can at once. If there is none, the argument is broken, and it fails.
func (b *Builder) Spill(selection []graph.Option, harshly bool) (refused int, err error) {
	if !slices.Contains(selection, graph.Spill) {
		return 0, nil
	}
	for _, option := range selection {
		if option == graph.Spill {
			refused++
		}
	}
	b.remedies = mem.Zeroed(b.remedies, len(selection))
	isRefused := func(n graph.Node) bool { return n >= 0 && selection[n] == graph.Spill }
	b.forEachClaim(isRefused, func(n graph.Node, c claim) { b.remedies[n] = max(b.remedies[n], b.remedyFor(c)) })
	b.blameRelations(isRefused)
	progress := false
	b.forEachClaim(isRefused, func(n graph.Node, c claim) {
		switch gap := b.gapOf(c); {
		case b.remedies[n] == pinRelated && !harshly:
		case gap >= live.FirstGap:
			b.Held[gap], progress = false, progress || b.Held[gap]
		case b.remedies[n] == dropLocal || harshly:
			b.After[c], progress = live.Dropped, progress || gap != live.Dropped
		}
	})
	avoid := b.Allocatable.Minus(b.Usable)
	for id := range ssa.InstID(len(b.Insts)) {
		in := &b.Insts[id]
		stuck := func(o OperandPieces) bool {
			related := len(b.relationsOf(in)) > 0
			return isRefused(o.At) && (harshly || b.remedies[o.At] == pinOperands || related && b.remedies[o.At] == pinRelated)
		}
		if in.Flags&ssa.AllPinned == 0 && slices.ContainsFunc(b.OperandIn[in.First:][:in.Defs+in.Uses], stuck) {
			if err := b.PinAll(id, avoid); err != nil {
				return 0, err
			}
			progress = true
		}
	}
	if harshly && !progress {
		return 0, errors.New("a refused piece can be made no smaller")
	}
	return refused, nil
}

func (b *Builder) blameRelations(isRefused func(graph.Node) bool) {
	for id := range b.Insts {
		in := &b.Insts[id]
		for _, r := range b.relationsOf(in) {
			for _, k := range [...]int{r.First, r.Second} {
				if n := b.OperandIn[int(in.First)+k].At; isRefused(n) {
					b.remedies[n] = pinRelated
				}
			}
		}
	}
}

func (b *Builder) remedyFor(c claim) remedy {
	if b.gapOf(c) >= live.FirstGap {
		return dropContested
	}
	return dropLocal
}

// forEachClaim visits each gap that one of the chosen pieces spans some of.
func (b *Builder) forEachClaim(chosen func(graph.Node) bool, visit func(graph.Node, claim)) {
	for id, n := range b.Live[:b.EntryEnd] {
		if chosen(n) {
			visit(n, ^claim(id))
		}
	}
	for k, pieces := range b.OperandIn {
		if chosen(pieces.After) {
			visit(pieces.After, claim(k))
		}
	}
	for _, c := range b.cuts {
		if chosen(c.piece) {
			visit(c.piece, c.gap)
		}
	}
	b.Watch.Tick(int(b.EntryEnd) + len(b.OperandIn))
}
