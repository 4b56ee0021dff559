package ir

import (
	"fmt"
	"slices"

	"github.com/regalloc/regalloc/internal/mem"
	"github.com/regalloc/regalloc/target"
)

// Reset empties f, keeps its memory, and names it.
func (f *Func) Reset(name string) {
	if !f.revision.advance() {
		*f = Func{} // the memory is another's now
	}
	*f = Func{
		name: name, values: f.values[:0], blocks: f.blocks[:0], insts: f.insts[:0], opcodes: f.opcodes[:0],
		operands: f.operands[:0], edges: f.edges[:0], lists: f.lists[:0], attributes: f.attributes[:0],
		related: f.related[:0], valueNames: f.valueNames[:0], blockNames: f.blockNames[:0],
		scanned: f.scanned[:0], conventions: f.conventions[:0], revision: f.revision,
	}
}

// Grow makes room for about n more instructions, with their values and operands. It saves the copying that a large
// function costs as it grows, and is never needed.
func (f *Func) Grow(n int) {
	n = max(0, min(n, MaxInsts))
	f.values, f.operands = slices.Grow(f.values, n), slices.Grow(f.operands, 3*n)
	f.insts, f.opcodes = slices.Grow(f.insts, n), slices.Grow(f.opcodes, n)
}

// misused remembers the first misuse of the building methods. It returns false.
func (f *Func) misused(format string, args ...any) bool {
	if f.misuse == nil {
		f.misuse = f.Errorf(f.current-1, NoInst, "%s", fmt.Sprintf(format, args...))
	}
	return false
}

// misuseAt is misused for a fault of one instruction.
func (f *Func) misuseAt(i Inst, format string, args ...any) {
	if f.misuse == nil {
		holds := func(b block) bool { return b.insts.Start <= int32(i) && int32(i) < b.insts.End }
		f.misuse = f.Errorf(Block(slices.IndexFunc(f.blocks, holds)), i, format, args...)
	}
}

func (f *Func) hasRoom(have, limit int, what string) bool {
	return have < limit || f.misused("more than %d %s", limit, what)
}

// The methods that change what an ID names ask these first, so they also count the change.

func (f *Func) knowsValue(v Value) bool {
	return f.revision.advance() && (uint(v) < uint(len(f.values)) || f.misused("there is no value %d", v))
}

func (f *Func) knowsBlock(b Block) bool {
	return f.revision.advance() && (uint(b) < uint(len(f.blocks)) || f.misused("there is no block %d", b))
}

func (f *Func) knowsInst(i Inst) bool {
	return f.revision.advance() && (uint(i) < uint(len(f.insts)) || f.misused("there is no instruction %d", i))
}

func (f *Func) knowsEdge(e Edge) bool {
	return f.revision.advance() && (uint(e) < uint(len(f.edges)) || f.misused("there is no edge %d", e))
}

// NewValue returns a new value of class c.
func (f *Func) NewValue(c target.Class) Value {
	if len(f.values) >= MaxValues || !f.revision.advance() {
		f.hasRoom(len(f.values), MaxValues, "values")
		return -1
	}
	if len(f.values) == cap(f.values) {
		f.values = mem.Roomy(f.values, 1)
	}
	f.lastClass = max(f.lastClass, c)
	v := mem.Push(&f.values)
	v.class, v.last = c, NoInst
	return Value(len(f.values) - 1)
}

// SetClass changes the class of v, for a host that meets a use before the def that gives the class.
func (f *Func) SetClass(v Value, c target.Class) {
	if f.knowsValue(v) {
		f.values[v].class, f.lastClass = c, max(f.lastClass, c)
	}
}

// MarkRef says that v is a reference, which a collector must find and may move at each safepoint.
// Copies and edges pass references only to references.
func (f *Func) MarkRef(v Value) {
	if f.knowsValue(v) {
		f.values[v].ref = true
	}
}

// NameValue gives v a name for listings and errors.
func (f *Func) NameValue(v Value, name string) {
	if f.knowsValue(v) {
		f.valueNames = named(f.valueNames, int(v), name)
	}
}

// NameBlock gives b a label for listings and errors.
func (f *Func) NameBlock(b Block, name string) {
	if f.knowsBlock(b) {
		f.blockNames = named(f.blockNames, int(b), name)
	}
}

func named(names []string, i int, name string) []string {
	for len(names) <= i {
		names = append(mem.Roomy(names, 1), "")
	}
	names[i] = name
	return names
}

// NewBlock returns a new block that defines params. The first block is the entry.
func (f *Func) NewBlock(params ...Value) Block {
	if !f.hasRoom(len(f.blocks), MaxBlocks, "blocks") || !f.revision.advance() {
		return -1
	}
	span := f.addList(params)
	for _, v := range f.list(span) {
		f.values[v].defs++
	}
	f.blocks = mem.Roomy(f.blocks, 1)
	b := mem.Push(&f.blocks)
	b.params, b.freq = span, 1
	return Block(len(f.blocks) - 1)
}

func (f *Func) addList(values []Value) Span {
	start := len(f.lists)
	if f.hasRoom(len(f.operands)+start+len(values)-1, MaxOperands, "operands") {
		for _, v := range values {
			if uint(v) < uint(len(f.values)) || f.knowsValue(v) {
				f.lists = append(f.lists, v)
			}
		}
	}
	return Span{int32(start), int32(len(f.lists))}
}

// Start makes b the block that [Func.Add] extends. Blocks may be filled in any order, but each only once.
func (f *Func) Start(b Block) {
	if f.knowsBlock(b) && (f.blocks[b].insts.Len() == 0 || f.misused("block %s is started twice", f.BlockName(b))) {
		f.current = b + 1
		f.blocks[b].insts = Span{int32(len(f.insts)), int32(len(f.insts))}
	}
}

// SetFreq says how often b runs, relative to the other blocks. Once any block has a frequency, the rest have 1.
// Where none has, the allocator estimates them all.
func (f *Func) SetFreq(b Block, freq float64) {
	if f.knowsBlock(b) {
		f.blocks[b].freq, f.blocks[b].hasFreq, f.hasFreqs = freq, true, true
	}
}

// MarkCold says that b, and so whatever only b leads to, rarely runs. A frequency given for b overrides it.
func (f *Func) MarkCold(b Block) {
	if f.knowsBlock(b) {
		f.blocks[b].cold = true
	}
}

// Add appends an instruction to the current block. Defs and uses may come in any mix, and each keep their order.
// The opcode means nothing to the allocator, unless it is "copy".
func (f *Func) Add(opcode string, operands ...Operand) Inst {
	id, first := Inst(len(f.insts)), len(f.operands)
	if f.current == 0 || id >= MaxInsts || len(operands) > min(MaxInstOperands, MaxOperands-first-len(f.lists)) {
		f.refuseInst(len(operands))
		return NoInst
	}
	if !f.revision.advance() {
		return NoInst
	}
	if first+len(operands) > cap(f.operands) || int(id) == min(cap(f.insts), cap(f.opcodes)) {
		f.operands = mem.Roomy(f.operands, len(operands))
		f.insts, f.opcodes = mem.Roomy(f.insts, 1), mem.Roomy(f.opcodes, 1)
	}
	added, defs, marks := f.operands[first:first+len(operands)], 0, operandFlags(0)
	for k, o := range operands {
		if uint(o.Value) >= uint(len(f.values)) {
			f.knowsValue(o.Value)
			return NoInst
		}
		added[k], marks = o, marks|o.flags&^isDef|operandFlags(o.constraint)
		if o.IsDef() {
			for ; k > defs; k-- {
				added[k], added[k-1] = added[k-1], o
			}
			defs++
			v := &f.values[o.Value]
			v.defs, v.last = v.defs+1, id
		}
	}
	var flags instFlags
	if marks != 0 {
		flags = isConstrained
		if !f.areSimple(added, defs) {
			flags |= isIntricate
		}
	}
	if opcode == "copy" {
		flags |= isCopy
		f.copies++
	}
	f.operands = f.operands[:first+len(operands)]
	f.insts = append(f.insts, inst{})
	in := &f.insts[id]
	in.operands, in.defs, in.uses, in.flags = int32(first), uint16(defs), uint16(len(operands)-defs), flags
	f.opcodes = append(f.opcodes, opcode)
	f.blocks[f.current-1].insts.End++
	return id
}

func (f *Func) areSimple(operands []Operand, defs int) bool {
	for _, o := range operands {
		switch {
		case (o.constraint == InClass || o.constraint == Anywhere) && o.flags&^isDef == 0:
		case o.constraint == Anywhere && o.flags == isCold:
		case o.constraint == TiedToUse && o.flags == isDef && defs == 1 && o.TiedUse() < len(operands)-1:
			if use := operands[1+o.TiedUse()]; use.IsCold() || f.Class(use.Value) != f.Class(o.Value) {
				return false
			}
		default:
			return false
		}
	}
	return true
}

func (f *Func) refuseInst(operands int) {
	_ = f.hasRoom(len(f.insts), MaxInsts, "instructions") &&
		f.hasRoom(operands-1, MaxInstOperands, "operands in one instruction") &&
		f.hasRoom(len(f.operands)+len(f.lists)+operands-1, MaxOperands, "operands") &&
		f.misused("an instruction is added before any block is started")
}

// Copy appends to = from. The host never emits it: the allocator adds a move where one is needed.
//
// The two may differ in class if the classes have the same registers and that of to is no larger. Then to is the low
// bytes of from: it may be read from a register that holds from, or from the start of its slot.
func (f *Func) Copy(to, from Value) Inst { return f.Add("copy", Def(to), Use(from)) }

// extend grows s by the element at index next, which must follow on from it.
func (f *Func) extend(s *Span, next int, what string) bool {
	if s.Len() == 0 {
		*s = Span{int32(next), int32(next)}
	}
	if int(s.End) != next {
		return f.misused("the %s must be added together", what)
	}
	s.End++
	return true
}

// AddEdge lets the last instruction of from lead to another block, and passes args to that block's parameters.
// The edges of one block are added together.
func (f *Func) AddEdge(from, to Block, args ...Value) Edge {
	if !f.knowsBlock(from) || !f.knowsBlock(to) || !f.hasRoom(len(f.edges), MaxEdges, "edges") ||
		!f.extend(&f.blocks[from].edges, len(f.edges), "edges of a block") {
		return -1
	}
	f.blocks[to].preds++
	f.blocks[to].lastPred = Edge(len(f.edges))
	f.edges = mem.Roomy(f.edges, 1)
	e := mem.Push(&f.edges)
	e.from, e.to = from, to
	e.args = f.addList(args)
	return Edge(len(f.edges) - 1)
}

// MarkUnsplittable says that an unwinder takes e, as to an exception handler: the host can put no code on it, and no
// register survives it but those of the last instruction's defs. Its edits go at the start of the next block or before
// the last instruction; see [Func.IsSealed].
func (f *Func) MarkUnsplittable(e Edge) {
	if f.knowsEdge(e) {
		f.edges[e].unsplittable = true
	}
}

// MarkComputed says that e is taken by a jump to an address, as in a threaded interpreter. No code can run on it, but
// registers survive it. It has no edits, unless it is the only way into its block.
func (f *Func) MarkComputed(e Edge) {
	if f.knowsEdge(e) {
		f.edges[e].computed, f.hasComputed = true, true
	}
}
