package isa

import (
	"slices"

	"github.com/regalloc/regalloc/ir"
	"github.com/tetratelabs/wazero/internal/engine/wazevo/backend/regalloc"
	"github.com/tetratelabs/wazero/internal/engine/wazevo/ssa"
)

type blockIndex int32

const noBlock blockIndex = -1

// A block is one of wazero's, or a run of them that has no way in or out but at its ends.
type block struct {
	pos  *labelPosition
	tail ssa.BasicBlock // the last of the run

	// wazero splits each critical edge, and each case of a jump table, with a block that only passes arguments.
	// The allocator sees such a detour as an edge, and the block is kept only if the edge gets edits.
	isDetour   bool
	described  ir.Block
	firstParam regalloc.VRegID // wazero numbers a block's parameters in a row
	lastEdge   ir.Edge         // the latest to lead here, or -1

	branch *instruction // the first of its conditional branches, if it has any
	table  []uint32     // the labels of its jump table, if it has one
	next   blockIndex   // where it goes if neither does

	hasCode    bool // whatever the allocation is
	endsInTrap bool
	isLoopHead bool
	standIn    blockIndex // the block that jumps to this one go to: itself, unless it ends up empty
}

// findBlocks lists the blocks, and declares those that the allocator will see.
func (a *adapter) findBlocks() {
	for _, pos := range a.m.orderedSSABlockLabelPos {
		if n := len(a.blocks); n > 0 && continues(a.blocks[n-1].tail, pos.sb) {
			run := &a.blocks[n-1]
			pos.begin.prev, run.pos.end, run.tail = run.pos.end, pos.end, pos.sb
			continue
		}
		index := blockIndex(len(a.blocks))
		a.blockAt[pos.sb.ID()] = index
		a.blocks = append(a.blocks, block{})
		b := &a.blocks[index]
		b.pos, b.tail = pos, pos.sb
		b.lastEdge, b.next = -1, noBlock
		b.standIn = index
	}
	for k := range a.blocks {
		b := &a.blocks[k]
		if b.isDetour = a.onlyPassesArguments(b); !b.isDetour {
			a.declare(b)
		}
	}
}

func continues(before, after ssa.BasicBlock) bool {
	return after.Preds() == 1 && before.Succs() == 1 && after.Pred(0) == before && after.Params() == 0
}

func (a *adapter) onlyPassesArguments(b *block) bool {
	if head := b.pos.sb; head.Preds() != 1 || b.tail.Succs() != 1 || head.Params() > 0 || head.Pred(0).Succs() == 1 {
		return false
	}
	for i := b.pos.begin.next; i != b.pos.end; i = i.next {
		if role := a.roleOf(i); role != roleCopy && role != roleJump && role != roleNothing && role != roleSource {
			return false
		}
	}
	return true
}

func (a *adapter) declare(b *block) {
	a.values = a.values[:0]
	if head := b.pos.sb; !head.EntryBlock() {
		for k := range head.Params() {
			v := a.compiler.VRegOf(head.Param(k))
			b.firstParam = v.ID() - regalloc.VRegID(k)
			a.values = append(a.values, a.define(v, nil))
		}
	}
	b.described, a.starts = a.f.NewBlock(a.values...), append(a.starts, b.pos.begin)
}

// connect adds the edge from one block to another, or through it if it is a detour.
func (a *adapter) connect(from, to blockIndex) {
	detour := noBlock
	if a.blocks[to].isDetour {
		detour = to
		a.walk(detour)
		to = a.blocks[detour].next
	}
	source, dest := a.blocks[from].described, &a.blocks[to]
	dest.isLoopHead = dest.isLoopHead || to <= max(from, detour)
	args := a.takeArguments(dest)
	if earlier := dest.lastEdge; earlier >= 0 && detour != noBlock && a.detours[earlier] != noBlock {
		if start, _ := a.f.Ends(earlier); start == source && slices.Equal(a.f.Args(earlier), args) {
			a.blocks[detour].next = a.detours[earlier] // another case of the table goes the same way
			return
		}
	}
	dest.lastEdge = a.f.AddEdge(source, dest.described, args...)
	a.detours = append(a.detours, detour)
}

// takeArguments returns what was just copied into the parameters of b, and lets them name the parameters again.
func (a *adapter) takeArguments(b *block) []ir.Value {
	a.values = a.values[:0]
	for k, param := range a.f.Params(b.described) {
		name := &a.names[int(b.firstParam)+k]
		a.values = append(a.values, *name-1)
		*name = param + 1
	}
	return a.values
}

// isLocal reports whether l lies inside a block.
func (a *adapter) isLocal(l label) bool { return l > a.m.maxSSABlockID }
