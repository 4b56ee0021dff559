package ssa

import (
	"slices"

	"github.com/regalloc/regalloc/internal/cfg"
	"github.com/regalloc/regalloc/internal/mem"
	"github.com/regalloc/regalloc/ir"
)

// A phiPlacer finds, one variable at a time, the values that reach each phi (after Braun and others, "Simple and
// Efficient Construction of Static Single Assignment Form"). A search for a value climbs the dominator tree past all
// that does not write the variable, so it meets only joins that may need a phi.
type phiPlacer struct {
	firstParam []Value   // by block: the phi of its first parameter
	known      []borders // by block
	search     int32     // counts the variables, to tell what in known is current
	writes     []int32   // the dominator-tree numbers of the blocks that write the variable, in order
	unfilled   []Value
}

// borders holds what a variable is at the entry and the exit of a block.
type borders struct {
	search  int32
	in, out Value
	above   bool // it is known to dominate a write
}

// placePhis gives every phi its arguments, unless that passes the budget.
func (p *Program) placePhis() (fits bool, err error) {
	if len(p.exposed) > 0 {
		p.known, p.search = mem.Zeroed(p.known, len(p.Blocks)), 0
	}
	limit := len(p.Args) + p.Budget()
	if len(p.demoted) > 0 {
		limit = 1 << 30 // what is left was chosen to fit
	}
	for _, x := range p.exposed {
		if !p.connect(x, limit) {
			return false, nil
		}
		if p.fault != nil {
			return false, p.fault
		}
	}
	return true, nil
}

// connect fills in the phis of x, and reports whether Args stayed within limit.
func (p *Program) connect(x ir.Value, limit int) bool {
	p.search++
	p.writes = p.writes[:0]
	for i := p.variables[x].accesses; i != 0; i = p.accesses[i].earlier {
		a := &p.accesses[i]
		if p.known[a.block] = (borders{search: p.search, out: a.out, above: a.out != None}); a.out != None {
			p.writes = append(p.writes, p.Tree[a.block].Enter)
		}
	}
	slices.Sort(p.writes)
	p.unfilled = p.unfilled[:0]
	for i := p.variables[x].accesses; i != 0; i = p.accesses[i].earlier {
		a := &p.accesses[i]
		if a.phi == None {
			continue
		}
		found := p.valueAtEntry(x, a.block)
		defined := found != None
		for defined && len(p.unfilled) > 0 {
			if len(p.Args) > limit {
				return false
			}
			phi := p.unfilled[len(p.unfilled)-1]
			p.unfilled = p.unfilled[:len(p.unfilled)-1]
			defined = p.fill(x, phi)
		}
		if p.Values[a.phi].Same = found; !defined {
			p.reportUndefined(x, a.block, a.reader)
			break
		}
	}
	return true
}

func (p *Program) fill(x ir.Value, phi Value) (defined bool) {
	in := p.In(p.Values[phi].Block)
	p.Watch.Tick(4 * len(in))
	for k := range in {
		arg := p.bordersOf(in[k].From).out
		if arg == None {
			arg = p.valueAtEntry(x, in[k].From)
		}
		if p.ArgsOf(phi)[k] = arg; arg == None {
			return false
		}
	}
	return true
}

func (p *Program) bordersOf(b cfg.BlockID) *borders {
	known := &p.known[b]
	if known.search != p.search {
		*known = borders{search: p.search}
	}
	return known
}

// valueAtEntry returns what x holds as b begins, or None if the function's entry is reached first.
func (p *Program) valueAtEntry(x ir.Value, start cfg.BlockID) Value {
	b := start
	for {
		if b = p.highestWithoutWrites(b); b == 0 {
			return None
		}
		known, in := p.bordersOf(b), p.In(b)
		if known.in != None {
			break
		}
		if len(in) > 1 {
			known.in = p.newValue(x, b, AtEntry)
			p.addArgs(known.in)
			p.unfilled = append(p.unfilled, known.in)
			break
		}
		if known.in = p.bordersOf(in[0].From).out; known.in != None {
			break
		}
		b = in[0].From
	}
	// Remember the answer along the way, or a long chain of branches would be walked again from each of its links.
	found := p.known[b].in
	for at := p.highestWithoutWrites(start); at != b; at = p.highestWithoutWrites(p.Tree[at].Parent) {
		p.known[at].in = found
	}
	return found
}

// highestWithoutWrites returns the highest dominator of b that dominates no write, or else b. All the blocks that it
// dominates begin with the same value.
func (p *Program) highestWithoutWrites(b cfg.BlockID) cfg.BlockID {
	if p.bordersOf(p.Tree[b].Parent).above {
		return b
	}
	before, after := int32(-1), int32(-1)
	i, _ := slices.BinarySearch(p.writes, p.Tree[b].Enter)
	if i > 0 {
		before = p.writes[i-1]
	}
	if i < len(p.writes) {
		after = p.writes[i]
	}
	clean := func(a cfg.BlockID) bool { return !p.Tree[a].Contains(before) && !p.Tree[a].Contains(after) }
	for b != 0 && clean(p.Tree[b].Parent) {
		if jump := p.Tree[b].Jump; clean(jump) {
			b = jump
		} else {
			b = p.Tree[b].Parent
		}
	}
	p.bordersOf(p.Tree[b].Parent).above = b != 0
	return b
}

// maxFoldPasses bounds the time spent on deep nests. A needless phi that stays is harmless.
const maxFoldPasses = 6

// foldPhis replaces each phi that merges one value with itself, and hands its reads to that value.
func (p *Program) foldPhis() {
	for pass, changed := 0, true; changed && pass < maxFoldPasses; pass++ {
		kept := p.Phis[:0]
		for _, phi := range p.Phis {
			if only := p.onlyArg(phi); only != None {
				p.Values[phi].Same = only
			} else {
				kept = append(kept, phi)
			}
		}
		changed, p.Phis = len(kept) < len(p.Phis), kept
		slices.Reverse(p.Phis) // chains fold in one pass, whichever way they were found
	}
	for v := range Value(len(p.Values)) {
		p.Watch.Pass(int32(v))
		info := &p.Values[v]
		if info.Same != v {
			p.handOver(info, &p.Values[p.find(v)])
		} else if info.Flags&readInSlot != 0 {
			info.Flags &^= Remat
		}
	}
	for _, phi := range p.Phis {
		args := p.ArgsOf(phi)
		for k, arg := range args {
			args[k] = p.Values[arg].Same
		}
	}
}

func (p *Program) handOver(from, to *ValueInfo) {
	if to.Flags |= from.Flags & (readInSlot | SavedAtDef); to.Flags&readInSlot != 0 {
		to.Flags &^= Remat
	}
	for from.Reads != 0 {
		moved := from.Reads
		read := &p.Reads[moved]
		from.Reads, read.Next, to.Reads = read.Next, to.Reads, moved
	}
}

func (p *Program) onlyArg(phi Value) (only Value) {
	args := p.ArgsOf(phi)
	p.Watch.Tick(len(args))
	for _, arg := range args {
		if arg = p.find(arg); arg != phi && arg != only {
			if only != None {
				return None
			}
			only = arg
		}
	}
	// A value in memory may change while the phi lives, and what a sealed edge delivers must be met by a phi.
	if p.Values[only].Flags&InMemory != 0 || p.Blocks[p.Values[phi].Block].Landing && p.endsSealing(only) {
		return None
	}
	return only
}

func (p *Program) find(v Value) Value {
	root := v
	for p.Values[root].Same != root {
		root = p.Values[root].Same
	}
	for v != root {
		v, p.Values[v].Same = p.Values[v].Same, root
	}
	return root
}
