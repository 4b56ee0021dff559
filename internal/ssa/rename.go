package ssa

import (
	"slices"

	"github.com/regalloc/regalloc/internal/cfg"
	"github.com/regalloc/regalloc/internal/constraint"
	"github.com/regalloc/regalloc/internal/machine"
	"github.com/regalloc/regalloc/internal/mem"
	"github.com/regalloc/regalloc/ir"
	"github.com/regalloc/regalloc/target"
)

// Renaming goes through each block once, and follows which value each of the host's variables holds.
//
// A variable with one def holds one value wherever that def dominates. One with several is followed only within the
// block: a read before any write there gets a phi, which is given its arguments later, and often proves needless.
type renaming struct {
	variables  []variable // by ir.Value
	accesses   []access
	exposed    []ir.Value // the variables with a read that needs a phi
	demoted    []bool     // by ir.Value, or empty: it is one value in memory
	firstParam []Value    // by block: the phi of its first parameter
	block      cfg.BlockID
	exit       ir.Inst // the instruction by which the block returns or makes a tail call, if it does
}

type variable struct {
	value    Value
	block    cfg.BlockID // where it came to hold that value
	accesses int32       // the head of a list, if it has several defs
	exposed  bool
	local    bool // an instruction of that block defined the value
}

// An access is what one block does with a variable that has several defs.
type access struct {
	block   cfg.BlockID
	phi     Value   // what it reads before any write, or None
	out     Value   // what it leaves, or None if it writes nothing
	reader  ir.Inst // that made the phi necessary
	earlier int32
}

func (b *Builder) rename() error {
	fn, f := &b.fn, b.fn.Source
	blocks, operands := len(fn.CFG.Blocks), f.NumOperands()-2*(f.NumInsts()-f.Size())
	if len(b.demoted) > 0 { // copies and parameters may need instructions
		operands = f.NumOperands() + 2*b.countParams()
	}
	b.variables = mem.Zeroed(b.variables, f.NumValues())
	b.accesses, b.exposed = append(b.accesses[:0], access{}), b.exposed[:0]
	b.fault = nil
	fn.Values = append(mem.Emptied(fn.Values, f.NumValues()+1), ValueInfo{})
	fn.Reads = append(mem.Emptied(fn.Reads, 3*blocks), Read{Block: cfg.Unreached})
	fn.Insts = mem.Emptied(fn.Insts, f.Size())
	fn.Operands, fn.Rules = mem.Emptied(fn.Operands, operands), mem.Zeroed(fn.Rules, operands)[:0]
	fn.Phis, fn.Args = fn.Phis[:0], fn.Args[:0]
	fn.Homes = fn.Homes[:0]
	fn.Written, fn.HasSafepoints = target.RegSet{}, false
	fn.HasWideInsts = false
	fn.Starts = mem.Sized(fn.Starts, blocks+1)
	b.addParams()
	for block := range cfg.BlockID(blocks) {
		b.block, fn.Starts[block] = block, InstID(len(fn.Insts))
		b.renameBlock()
		if b.fault != nil {
			return b.fault
		}
	}
	fn.Starts[blocks] = InstID(len(fn.Insts))
	fn.MeanWeight = fn.totalWeight() / machine.Cost(len(fn.Insts)+1)
	return nil
}

func (b *Builder) renameBlock() {
	f, source := b.fn.Source, b.fn.CFG.Blocks[b.block].Source
	for k, param := range f.Params(source) {
		b.bindParam(param, b.firstParam[b.block]+Value(k))
	}
	first, end := f.Insts(source)
	b.exit = ir.NoInst
	if len(b.fn.CFG.Out(b.block)) == 0 && !f.IsNoReturn(end-1) {
		b.exit = end - 1
	}
	for i := first; i < end; i++ {
		operands := f.Operands(i)
		b.meter.Tick(1 + len(operands))
		switch {
		case f.IsCopy(i) && b.canFold(operands[0].Value, operands[1].Value):
			b.write(operands[0].Value, b.read(operands[1].Value, i), false)
		case len(operands) > 0 || !f.IsPlain(i):
			b.addInst(i, operands)
		}
	}
	for _, e := range b.fn.CFG.Out(b.block) {
		b.passArgs(e, end-1)
	}
}

// canFold reports whether a copy can be left out, so that its def is another name for its source. A truncated value is
// then the wide one, read by its low bytes.
func (b *Builder) canFold(to, from ir.Value) bool {
	return !b.isDemoted(to) && !b.isDemoted(from) && b.sameOrder(to, from)
}

// sameOrder reports whether the classes of two values list the same registers in the same order, so that a live range
// of one can serve the other.
func (b *Builder) sameOrder(x, y ir.Value) bool {
	first, second := b.fn.Source.Class(x), b.fn.Source.Class(y)
	return first == second || slices.Equal(b.fn.Machine.Classes[first].Regs, b.fn.Machine.Classes[second].Regs)
}

func (b *Builder) isDemoted(x ir.Value) bool { return len(b.demoted) > 0 && b.demoted[x] }

func (b *Builder) countParams() (count int) {
	for _, block := range b.fn.CFG.Blocks {
		count += len(b.fn.Source.Params(block.Source))
	}
	return count
}

// addParams makes a phi of each block parameter, so that edges can fill in their arguments in any order.
func (b *Builder) addParams() {
	fn := &b.fn
	b.firstParam = mem.Sized(b.firstParam, len(fn.CFG.Blocks))
	for block := range cfg.BlockID(len(fn.CFG.Blocks)) {
		b.firstParam[block] = Value(len(fn.Values))
		for _, param := range fn.Source.Params(fn.CFG.Blocks[block].Source) {
			b.addArgs(b.newPhi(param, block))
		}
	}
}

func (b *Builder) newPhi(x ir.Value, block cfg.BlockID) Value {
	b.fn.Values = mem.Roomy(b.fn.Values, 1)
	phi := b.newValue(x, block, AtEntry)
	b.fn.Phis = append(b.fn.Phis, phi)
	return phi
}

func (b *Builder) addArgs(phi Value) {
	fn := &b.fn
	fn.Values[phi].Args = int32(len(fn.Args))
	clear(mem.Extend(&fn.Args, len(fn.CFG.In(fn.Values[phi].Block))))
}

func (b *Builder) passArgs(e cfg.EdgeID, last ir.Inst) {
	fn := &b.fn
	edge := &fn.CFG.Edges[e]
	for k, arg := range fn.Source.Args(edge.Source) {
		fn.ArgsOf(b.firstParam[edge.To] + Value(k))[e-fn.CFG.Blocks[edge.To].In] = b.read(arg, last)
	}
	if !edge.Sealed && !edge.Computed {
		return
	}
	n := len(fn.Insts) - 1
	if n < int(fn.Starts[b.block]) || fn.Insts[n].Source != last || fn.Insts[n].Flags&constraint.IsCopy != 0 {
		b.addInst(last, nil)
	}
	if in := &fn.Insts[len(fn.Insts)-1]; edge.Sealed {
		in.Flags |= constraint.Sealing | constraint.Constrained
	} else {
		in.Flags |= constraint.Sending
	}
}

func (b *Builder) addInst(i ir.Inst, source []ir.Operand) {
	fn, f, block := &b.fn, b.fn.Source, b.block
	id, defs := InstID(len(fn.Insts)), len(f.Defs(i))
	in, operands, rules := b.newInst(i, defs, len(source))
	for k := defs; k < len(source); k++ {
		x := &b.variables[source[k].Value]
		v := x.value
		if x.block != block || !x.local {
			v = b.read(source[k].Value, i)
			if info := &fn.Values[v]; info.Block != block || info.Def == AtEntry {
				b.addRead(v, block, id)
			}
		}
		fn.Values[v].LastUse = id
		operands[k] = v
	}
	for k, def := range source[:defs] {
		if b.isDemoted(def.Value) {
			operands[k] = b.defineInMemory(def.Value, in.First+int32(k), id)
		} else {
			operands[k] = b.newValue(def.Value, block, id)
			b.write(def.Value, operands[k], true)
		}
	}
	if f.IsCopy(i) {
		constraint.ClassifyCopy(in, rules)
		if !b.sameOrder(source[0].Value, source[1].Value) {
			constraint.PinCopy(in, rules, &fn.Machine.Classes[f.Class(source[0].Value)])
		}
	} else if !f.IsPlain(i) || len(source) > fn.Machine.AlwaysFit || i == b.exit {
		b.classify(in, operands, rules)
	}
	if f.HasCommutative() && !f.IsCopy(i) {
		constraint.MarkCommuting(f, in, rules)
	}
}

func (b *Builder) newInst(source ir.Inst, defs, count int) (*constraint.Inst, []Value, []constraint.Rule) {
	fn := &b.fn
	in := mem.Push(&fn.Insts)
	in.Source, in.First = source, int32(len(fn.Operands))
	in.Defs, in.Uses = uint16(defs), uint16(count-defs)
	first := len(fn.Operands)
	fn.Operands, fn.Rules = fn.Operands[:first+count], fn.Rules[:first+count]
	return in, fn.Operands[first:], fn.Rules[first:]
}

// classify gives an instruction its rules, and notes what its constraints mean for its values.
func (b *Builder) classify(in *constraint.Inst, operands []Value, rules []constraint.Rule) {
	fn, f := &b.fn, b.fn.Source
	if err := b.classifier.Classify(in, rules, in.Source == b.exit); err != nil && b.fault == nil {
		b.fault = f.Errorf(fn.CFG.Blocks[b.block].Source, in.Source, "%v", b.classifier.Explain(err))
	}
	if in.Flags&constraint.Droppable != 0 {
		b.markRemat(f.Defs(in.Source)[0], operands[0], &rules[0])
	}
	if in.Flags&constraint.Constrained == 0 {
		return
	}
	fn.Written = fn.Written.Union(f.Clobbers(in.Source))
	fn.HasSafepoints = fn.HasSafepoints || in.Flags&constraint.Safepoint != 0
	fn.HasWideInsts = fn.HasWideInsts || in.Flags&constraint.Wide != 0
	for k, source := range f.Operands(in.Source) {
		info := &fn.Values[operands[k]]
		switch c := source.Constraint(); {
		case c == ir.InReg:
			fn.Written.Add(source.Reg())
		case c == ir.OnStack && source.IsDef():
			info.Flags |= readInSlot | StoredAtDef
		case c == ir.OnStack:
			info.Flags |= readInSlot
		case c == ir.InIncoming && source.IsDef() && info.Flags&InMemory == 0:
			info.Flags |= Homed | StoredAtDef
			fn.Homes = append(fn.Homes, Home{operands[k], rules[k].Place})
			rules[k].Role, rules[k].Place = constraint.InSlot, ir.Nowhere
		}
	}
}

// markRemat lets a value be made again, if any register will do for that and it is no costlier than a spill.
func (b *Builder) markRemat(source ir.Operand, v Value, rule *constraint.Rule) {
	prices := &b.fn.Machine.Prices
	anyRegister := source.Constraint() == ir.InClass || source.Constraint() == ir.Anywhere
	if anyRegister && rule.Role != constraint.Fixed && !b.settings.NoRemat &&
		b.fn.RematPrice(source.Value) <= prices.Load+prices.Store {
		b.fn.Values[v].Flags |= Remat
		rule.Role = constraint.AnyReg
	}
}

// read returns the value that x holds before instruction i.
func (b *Builder) read(x ir.Value, i ir.Inst) Value {
	if v := &b.variables[x]; v.block == b.block && v.value != None {
		return v.value
	}
	return b.readFromOutside(x, i)
}

func (b *Builder) readFromOutside(x ir.Value, i ir.Inst) Value {
	v := &b.variables[x]
	switch {
	case b.isDemoted(x):
		return b.valueInMemory(x)
	case b.fn.Source.NumDefs(x) > 1:
		phi := b.newValue(x, b.block, AtEntry)
		b.accesses = append(b.accesses, access{block: b.block, phi: phi, reader: i, earlier: v.accesses})
		if !v.exposed {
			b.exposed = append(b.exposed, x)
		}
		*v = variable{value: phi, block: b.block, accesses: int32(len(b.accesses) - 1), exposed: true}
	case v.value == None || !b.fn.CFG.Dominates(v.block, b.block):
		b.reportUndefined(x, b.block, i)
		return b.newValue(x, b.block, AtEntry)
	}
	return v.value
}

func (b *Builder) reportUndefined(x ir.Value, block cfg.BlockID, i ir.Inst) {
	if f := b.fn.Source; b.fault == nil {
		b.fault = f.Errorf(b.fn.CFG.Blocks[block].Source, i, "%%%s is not defined on every path", f.ValueName(x))
	}
}

func (b *Builder) write(x ir.Value, value Value, local bool) {
	v := &b.variables[x]
	if b.fn.Source.NumDefs(x) > 1 {
		if v.block != b.block || v.value == None {
			b.accesses = mem.Roomy(b.accesses, 1)
			a := mem.Push(&b.accesses)
			a.block, a.earlier = b.block, v.accesses
			v.accesses = int32(len(b.accesses) - 1)
		}
		b.accesses[v.accesses].out = value
	}
	v.value, v.block = value, b.block
	v.local = local
}
