package onepass

import (
	"github.com/regalloc/regalloc/internal/cfg"
	"github.com/regalloc/regalloc/internal/mem"
	"github.com/regalloc/regalloc/ir"
)

// A renamer knows which value each of the host's values stands for, as the scan goes through a block.
type renamer struct {
	p       program
	j       job
	block   cfg.BlockID
	names   []name     // by ir.Value
	written []ir.Value // in this block, if other blocks may need a copy to see it
}

type name struct {
	value    valueID
	seenIn   cfg.BlockID // plus one: the block in which value is right
	foldedIn cfg.BlockID // plus one: value is right in each block that this one dominates
	variable valueID     // what it is between blocks, if it is not folded
	writes   int32       // in this block
}

func (r *renamer) start(j job) {
	f, p := j.f, &r.p
	r.j, r.names = j, mem.Zeroed(r.names, f.NumValues())
	*p = program{
		blocks: mem.Zeroed(p.blocks, len(j.graph.Blocks)+1), args: mem.Zeroed(p.args, len(j.graph.Edges)),
		insts: mem.Emptied(p.insts, f.Size()), operands: mem.Emptied(p.operands, f.NumOperands()),
		values: append(mem.Emptied(p.values, f.NumValues()+1), value{hint: noUnit}), globals: append(p.globals[:0], 0),
		uses: append(p.uses[:0], use{}), copies: p.copies[:0], facts: p.facts[:0], dropped: p.dropped[:0],
	}
}

func (r *renamer) newValue(x ir.Value) valueID {
	v := mem.Push(&r.p.values)
	v.class, v.name = r.j.f.Class(x), x
	v.block, v.def = r.block, position(len(r.p.insts))
	v.usedIn, v.exposedIn = r.block, r.block
	v.hint = noUnit
	return valueID(len(r.p.values) - 1)
}

func (r *renamer) define(x ir.Value) valueID {
	id := r.newValue(x)
	r.write(x, id)
	return id
}

func (r *renamer) write(x ir.Value, id valueID) {
	n := &r.names[x]
	n.value, n.seenIn = id, r.block+1
	if r.j.f.NumDefs(x) == 1 && r.p.values[id].flags&isTransient == 0 {
		n.foldedIn = r.block + 1
		return
	}
	if n.writes == 0 {
		r.written = append(r.written, x)
	}
	n.writes++
}

// assignAtEnd takes back the folding of x.
func (r *renamer) assignAtEnd(x ir.Value) {
	if n := &r.names[x]; n.foldedIn != 0 {
		n.foldedIn = 0
		r.write(x, n.value)
	}
}

func (r *renamer) read(x ir.Value) valueID {
	n := &r.names[x]
	if n.seenIn != r.block+1 {
		r.bringIn(x, n)
	}
	return n.value
}

// bringIn finds the value that x has as the block starts.
func (r *renamer) bringIn(x ir.Value, n *name) {
	n.seenIn = r.block + 1
	if n.foldedIn != 0 {
		if !r.j.graph.Dominates(n.foldedIn-1, r.block) {
			r.j.budget.Fail(errUndefined)
		}
		return
	}
	if n.variable == 0 {
		n.variable = r.newValue(x)
		v := &r.p.values[n.variable]
		v.flags, v.block = isVariable, 0
		v.usedIn, v.exposedIn = cfg.Unreached, cfg.Unreached
	}
	n.value = n.variable
	r.expose(n.value) // even if nothing uses it, since liveness must show that it is defined
}

// expose notes that the block reads a value.
func (r *renamer) expose(id valueID) {
	p := &r.p
	v := &p.values[id]
	if v.exposedIn == r.block {
		return
	}
	if v.global == 0 {
		v.global, p.globals = globalID(len(p.globals)), append(p.globals, id)
		if v.flags&isVariable == 0 {
			p.addFact(v.global, v.block, true)
		}
	}
	v.exposedIn = r.block
	p.addFact(v.global, r.block, false)
}

func (p *program) addFact(global globalID, b cfg.BlockID, writes bool) {
	f := mem.Push(&p.facts)
	f.global, f.block, f.writes = global, b, writes
}

// addUse notes the first use of a value in the block.
func (r *renamer) addUse(id valueID, at position) {
	p := &r.p
	r.expose(id)
	v, added := &p.values[id], useID(len(p.uses))
	if v.firstUse == 0 {
		v.firstUse = added
	} else {
		p.uses[v.lastUse].next = added
	}
	v.lastUse, v.usedIn = added, r.block
	u := mem.Push(&p.uses)
	u.block, u.at = r.block, at
}

// endBlock lists the copies on the edges that leave the block. Until linkCopies, they go to the host's values.
func (r *renamer) endBlock(blk *block, out []cfg.EdgeID) {
	f, p := r.j.f, &r.p
	addCopy := func(to ir.Value, from valueID) {
		if p.values[from].usedIn != r.block {
			r.addUse(from, blk.end)
		}
		p.copies = append(p.copies, edgeCopy{valueID(to), from})
	}
	blk.copies.Start = int32(len(p.copies))
	for _, x := range r.written {
		n := &r.names[x]
		if int(n.writes) == f.NumDefs(x) && n.variable == 0 && p.values[n.value].flags&isTransient == 0 {
			n.foldedIn = r.block + 1
		} else if n.value != n.variable && len(out) > 0 {
			addCopy(x, n.value)
		}
		n.writes = 0
	}
	blk.copies.End, r.written = int32(len(p.copies)), r.written[:0]
	for _, e := range out {
		start := int32(len(p.copies))
		for _, arg := range f.Args(r.j.graph.Edges[e].Source) {
			addCopy(arg, r.read(arg))
		}
		p.args[e] = ir.Span{Start: start, End: int32(len(p.copies))}
	}
}

// linkCopies gives each copy its phi, and drops those to variables that no other block reads.
func (r *renamer) linkCopies() {
	p, g := &r.p, r.j.graph
	for b := range cfg.BlockID(len(g.Blocks)) {
		span := &p.blocks[b].copies
		all := p.copiesIn(*span)
		span.End = span.Start
		for _, c := range all {
			if to := r.names[c.to].variable; to != 0 {
				p.copies[span.End] = edgeCopy{to, c.from}
				span.End++
				p.values[c.from].heir, p.values[to].block = to, b
				p.addFact(p.values[to].global, b, true)
			}
		}
		for _, e := range g.Out(b) {
			args := p.copiesIn(p.args[e])
			for k := range args {
				args[k].to = valueID(p.blocks[g.Edges[e].To].params.Start) + valueID(k)
				p.values[args[k].from].heir = args[k].to
			}
		}
	}
}
