package ssa

import (
	"slices"

	"github.com/regalloc/regalloc/internal/cfg"
	"github.com/regalloc/regalloc/internal/mem"
	"github.com/regalloc/regalloc/ir"
)

// A phiSearch finds, one variable at a time, the values that reach each phi (after Braun and others, "Simple and
// Efficient Construction of Static Single Assignment Form"). A search for a value climbs the dominator tree past all
// that does not write the variable, so it meets only joins that may need a phi.
type phiSearch struct {
	known    []bounds // by block
	search   int32    // counts the variables, to tell what in known is current
	writes   []int32  // the dominator-tree numbers of the blocks that write the variable, in order
	unfilled []Value
	left     int // of the budget: once it is negative, each search finds None
}

// bounds holds what a variable is at the entry and the exit of a block.
type bounds struct {
	search  int32
	in, out Value
	above   bool // it is known to dominate a write
}

// ticksPerStep is about how many of the meter's units a step of the search takes.
const ticksPerStep = 4

// placePhis gives every phi its arguments, unless that passes the budget. It stops at an undefined read.
func (b *Builder) placePhis() (fits bool) {
	if len(b.exposed) > 0 {
		b.known, b.search = mem.Zeroed(b.known, len(b.fn.CFG.Blocks)), 0
	}
	left, checkBelow := b.fn.Budget, b.fn.Budget-b.fn.OnTrust()
	for i, x := range b.exposed {
		if b.fault != nil {
			break
		}
		left = b.connect(x, left)
		if left < 0 || left < checkBelow && !b.fit(b.exposed[i+1:], left) {
			return false
		}
		if left < checkBelow {
			checkBelow = 0
		}
	}
	return true
}

// connect fills in the phis of x, and returns what is left of the budget. It stops once that is negative.
func (b *Builder) connect(x ir.Value, budget int) (left int) {
	b.search++
	b.left = budget
	b.writes = b.writes[:0]
	for i := b.variables[x].accesses; i != 0; i = b.accesses[i].earlier {
		a := &b.accesses[i]
		b.known[a.block] = bounds{search: b.search, out: a.out, above: a.out != None}
		if a.out != None {
			b.writes = append(b.writes, b.fn.CFG.Tree[a.block].Enter)
		}
		b.meter.Tick(ticksPerStep)
	}
	slices.Sort(b.writes)
	b.unfilled = b.unfilled[:0]
	for i := b.variables[x].accesses; i != 0; i = b.accesses[i].earlier {
		a := &b.accesses[i]
		if a.phi == None {
			continue
		}
		found := b.valueAtEntry(x, a.block)
		defined := found != None
		for defined && len(b.unfilled) > 0 {
			defined = b.fill(x, mem.Pop(&b.unfilled))
		}
		b.fn.Values[a.phi].Canonical = found
		if !defined {
			if b.left >= 0 {
				b.reportUndefined(x, a.block, a.reader)
			}
			break
		}
	}
	return b.left
}

func (b *Builder) fill(x ir.Value, phi Value) (defined bool) {
	in := b.fn.CFG.In(b.fn.Values[phi].Block)
	b.addArgs(phi)
	b.meter.Tick(ticksPerStep * len(in))
	for k := range in {
		arg := b.boundsOf(in[k].From).out
		if arg == None {
			arg = b.valueAtEntry(x, in[k].From)
		}
		b.fn.ArgsOf(phi)[k] = arg
		if arg == None {
			return false
		}
	}
	return true
}

func (b *Builder) boundsOf(block cfg.BlockID) *bounds {
	known := &b.known[block]
	if known.search != b.search {
		*known = bounds{search: b.search}
	}
	return known
}

// valueAtEntry returns what x holds as block begins, or None if the function's entry is reached first.
func (b *Builder) valueAtEntry(x ir.Value, start cfg.BlockID) Value {
	block := start
	for {
		block = b.highestWithoutWrites(block)
		if block == 0 {
			return None
		}
		known, in := b.boundsOf(block), b.fn.CFG.In(block)
		if known.in != None {
			break
		}
		b.left -= len(in)
		if b.left < 0 {
			return None
		}
		if len(in) > 1 {
			known.in = b.newPhi(x, block)
			b.unfilled = append(b.unfilled, known.in)
			break
		}
		known.in = b.boundsOf(in[0].From).out
		if known.in != None {
			break
		}
		block = in[0].From
		b.meter.Tick(ticksPerStep)
	}
	// Remember the answer along the way, or a long chain of branches would be walked again from each of its links.
	found := b.known[block].in
	for at := b.highestWithoutWrites(start); at != block; at = b.highestWithoutWrites(b.fn.CFG.Tree[at].Parent) {
		b.known[at].in = found
	}
	return found
}

// highestWithoutWrites returns the highest dominator of a block that dominates no write, or else the block.
// All the blocks that it dominates begin with the same value.
func (b *Builder) highestWithoutWrites(block cfg.BlockID) cfg.BlockID {
	if b.boundsOf(b.fn.CFG.Tree[block].Parent).above {
		return block
	}
	before, after := int32(-1), int32(-1)
	i, _ := slices.BinarySearch(b.writes, b.fn.CFG.Tree[block].Enter)
	if i > 0 {
		before = b.writes[i-1]
	}
	if i < len(b.writes) {
		after = b.writes[i]
	}
	clean := func(a cfg.BlockID) bool {
		return !b.fn.CFG.Tree[a].Contains(before) && !b.fn.CFG.Tree[a].Contains(after)
	}
	for block != 0 && clean(b.fn.CFG.Tree[block].Parent) {
		if jump := b.fn.CFG.Tree[block].Jump; clean(jump) {
			block = jump
		} else {
			block = b.fn.CFG.Tree[block].Parent
		}
	}
	b.boundsOf(b.fn.CFG.Tree[block].Parent).above = block != 0
	return block
}

// maxFoldPasses bounds the time spent on deep nests. A needless phi that stays is harmless.
const maxFoldPasses = 6

// foldPhis replaces each phi that merges one value with itself, and hands its reads to that value.
func (b *Builder) foldPhis() {
	for pass, changed := 0, true; changed && pass < maxFoldPasses; pass++ {
		kept := b.fn.Phis[:0]
		for _, phi := range b.fn.Phis {
			if only := b.onlyArg(phi); only != None {
				b.fn.Values[phi].Canonical = only
			} else {
				kept = append(kept, phi)
			}
		}
		changed, b.fn.Phis = len(kept) < len(b.fn.Phis), kept
		slices.Reverse(b.fn.Phis) // chains fold in one pass, whichever way they were found
	}
	b.meter.Tick(len(b.fn.Values))
	for v := range Value(len(b.fn.Values)) {
		info := &b.fn.Values[v]
		if info.Canonical != v {
			b.handOver(info, &b.fn.Values[b.find(v)])
		} else if info.Flags&readInSlot != 0 {
			info.Flags &^= Remat
		}
	}
	for _, phi := range b.fn.Phis {
		args := b.fn.ArgsOf(phi)
		for k, arg := range args {
			args[k] = b.fn.Values[arg].Canonical
		}
	}
}

func (b *Builder) handOver(from, to *ValueInfo) {
	to.Flags |= from.Flags & (readInSlot | StoredAtDef)
	if to.Flags&readInSlot != 0 {
		to.Flags &^= Remat
	}
	for from.Reads != 0 {
		moved := from.Reads
		read := &b.fn.Reads[moved]
		from.Reads, read.Next, to.Reads = read.Next, to.Reads, moved
	}
}

func (b *Builder) onlyArg(phi Value) (only Value) {
	args := b.fn.ArgsOf(phi)
	b.meter.Tick(len(args))
	for _, arg := range args {
		arg = b.find(arg)
		if arg != phi && arg != only {
			if only != None {
				return None
			}
			only = arg
		}
	}
	// A value in memory may change while the phi lives, and what a sealed edge delivers must be met by a phi.
	fn := &b.fn
	if fn.Values[only].Flags&InMemory != 0 || fn.CFG.Blocks[fn.Values[phi].Block].LandingPad && fn.endsSealing(only) {
		return None
	}
	return only
}

func (b *Builder) find(v Value) Value {
	root := v
	for b.fn.Values[root].Canonical != root {
		root = b.fn.Values[root].Canonical
	}
	for v != root {
		v, b.fn.Values[v].Canonical = b.fn.Values[v].Canonical, root
	}
	return root
}
