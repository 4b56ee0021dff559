package ssa

import (
	"github.com/regalloc/regalloc/internal/cfg"
	"github.com/regalloc/regalloc/internal/mem"
	"github.com/regalloc/regalloc/ir"
	"github.com/regalloc/regalloc/target"
)

// A renamer goes through each block once, and follows which value each of the host's variables holds.
//
// A variable with one def holds one value wherever that def dominates. One with several is followed only within the
// block: a read before any write there gets a phi, which is given its arguments later, and often proves needless.
type renamer struct {
	settings  Settings
	variables []variable // by ir.Value
	accesses  []access
	exposed   []ir.Value // the variables with a read that needs a phi
	demoted   []bool     // by ir.Value, or empty: it is one value in memory
	block     cfg.BlockID
	fault     *ir.Error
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

func (p *Program) rename() error {
	f := p.Source
	p.variables = mem.Zeroed(p.variables, f.NumValues())
	p.accesses, p.exposed, p.fault = append(p.accesses[:0], access{}), p.exposed[:0], nil
	p.Values = append(mem.Emptied(p.Values, f.NumValues()+1), ValueInfo{})
	p.Reads = append(mem.Emptied(p.Reads, 3*len(p.Blocks)), Read{Block: cfg.Unreached})
	p.Insts = mem.Emptied(p.Insts, f.Size())
	p.Operands = mem.Emptied(p.Operands, f.NumOperands()-2*(f.NumInsts()-f.Size()))
	p.Phis, p.Args = p.Phis[:0], p.Args[:0]
	p.Written, p.PinArea, p.HasSafepoints = target.RegSet{}, 0, false
	p.Starts = mem.Sized(p.Starts, len(p.Blocks)+1)
	p.addParams()
	for b := range cfg.BlockID(len(p.Blocks)) {
		p.block, p.Starts[b] = b, InstID(len(p.Insts))
		if p.renameBlock(); p.fault != nil {
			return p.fault
		}
	}
	p.Starts[len(p.Blocks)] = InstID(len(p.Insts))
	return nil
}

func (p *Program) renameBlock() {
	f, source := p.Source, p.Blocks[p.block].Source
	for k, param := range f.Params(source) {
		p.bindParam(param, p.firstParam[p.block]+Value(k))
	}
	first, end := f.Insts(source)
	for i := first; i < end; i++ {
		p.Watch.Pass(int32(i))
		operands := f.Operands(i)
		switch {
		case f.IsCopy(i) && (len(p.demoted) == 0 || !p.demoted[operands[0].Value] && !p.demoted[operands[1].Value]):
			p.write(operands[0].Value, p.read(operands[1].Value, i), false)
		case len(operands) > 0 || !f.IsPlain(i):
			p.addInst(i, operands)
		}
	}
	for _, e := range p.Out(p.block) {
		p.passArgs(e, end-1)
	}
}

// addParams makes a phi of each block parameter, so that edges can fill in their arguments in any order.
func (p *Program) addParams() {
	p.firstParam = mem.Sized(p.firstParam, len(p.Blocks))
	for b := range cfg.BlockID(len(p.Blocks)) {
		p.firstParam[b] = Value(len(p.Values))
		for _, param := range p.Source.Params(p.Blocks[b].Source) {
			p.addArgs(p.newValue(param, b, AtEntry))
		}
	}
}

func (p *Program) addArgs(phi Value) {
	p.Values[phi].Args = int32(len(p.Args))
	p.Phis = append(p.Phis, phi)
	for range p.In(p.Values[phi].Block) {
		p.Args = append(p.Args, None)
	}
}

func (p *Program) passArgs(e cfg.EdgeID, last ir.Inst) {
	edge := &p.Edges[e]
	for k, arg := range p.Source.Args(edge.Source) {
		p.ArgsOf(p.firstParam[edge.To] + Value(k))[e-p.Blocks[edge.To].In] = p.read(arg, last)
	}
	if edge.Sealed {
		if n := len(p.Insts) - 1; n < int(p.Starts[p.block]) || p.Insts[n].Source != last || p.Insts[n].Flags&IsCopy != 0 {
			p.addInst(last, nil)
		}
		in := &p.Insts[len(p.Insts)-1]
		in.Flags = in.Flags&^Simple | Sealing | Constrained
	}
}

func (p *Program) addInst(i ir.Inst, source []ir.Operand) {
	f, id, first, block := p.Source, InstID(len(p.Insts)), len(p.Operands), p.block
	defs, index, simple, plain := len(f.Defs(i)), int32(f.FirstOperand(i)), f.IsSimple(i), f.IsPlain(i)
	operands := mem.Extend(&p.Operands, len(source))
	for k := defs; k < len(source); k++ {
		x := &p.variables[source[k].Value]
		v := x.value
		if x.block != block || !x.local {
			if v = p.read(source[k].Value, i); p.Values[v].Block != block || p.Values[v].Def == AtEntry {
				p.AddRead(v, block, id)
			}
		}
		operands[k] = Operand{Value: v, Source: index + int32(k)}
	}
	for k, def := range source[:defs] {
		var v Value
		if len(p.demoted) > 0 && p.demoted[def.Value] {
			v = p.defineInMemory(def.Value, source[k+1:defs], id)
		} else {
			v = p.newValue(def.Value, block, id)
			p.write(def.Value, v, true)
		}
		operands[k] = Operand{Value: v, Source: index + int32(k)}
	}
	in := mem.Push(&p.Insts)
	in.Source, in.First, in.Defs, in.Uses = i, int32(first), uint16(defs), uint16(len(source)-defs)
	switch {
	case !simple || len(source) > p.SureFit || defs > 1 || p.leaves(i):
		p.assignRoles(id)
	case plain:
		in.Flags = Simple
	default:
		p.assignSimpleRoles(in, source, operands)
	}
}

// read returns the value that x holds before instruction i.
func (p *Program) read(x ir.Value, i ir.Inst) Value {
	if v := &p.variables[x]; v.block == p.block && v.value != None {
		return v.value
	}
	return p.readFromOutside(x, i)
}

func (p *Program) readFromOutside(x ir.Value, i ir.Inst) Value {
	v := &p.variables[x]
	switch {
	case len(p.demoted) > 0 && p.demoted[x]:
		return p.valueInMemory(x)
	case p.Source.NumDefs(x) > 1:
		phi := p.newValue(x, p.block, AtEntry)
		p.accesses = append(p.accesses, access{block: p.block, phi: phi, reader: i, earlier: v.accesses})
		if !v.exposed {
			p.exposed = append(p.exposed, x)
		}
		*v = variable{phi, p.block, int32(len(p.accesses) - 1), true, false}
	case v.value == None || !p.Dominates(v.block, p.block):
		p.reportUndefined(x, p.block, i)
		return p.newValue(x, p.block, AtEntry)
	}
	return v.value
}

func (p *Program) reportUndefined(x ir.Value, b cfg.BlockID, i ir.Inst) {
	if p.fault == nil {
		p.fault = p.Source.Errorf(p.Blocks[b].Source, i, "%%%s is not defined on every path", p.Source.ValueName(x))
	}
}

func (p *Program) write(x ir.Value, value Value, local bool) {
	v := &p.variables[x]
	if p.Source.NumDefs(x) > 1 {
		if v.block != p.block || v.value == None {
			p.accesses = mem.Roomy(p.accesses, 1)
			a := mem.Push(&p.accesses)
			a.block, a.earlier = p.block, v.accesses
			v.accesses = int32(len(p.accesses) - 1)
		}
		p.accesses[v.accesses].out = value
	}
	v.value, v.block, v.local = value, p.block, local
}
