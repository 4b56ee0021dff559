package text

import (
	"github.com/regalloc/regalloc/internal/mem"
	"github.com/regalloc/regalloc/ir"
	"github.com/regalloc/regalloc/target"
)

// parseDefs reads an instruction up to its opcode, which it returns.
func (p *parser) parseDefs() string {
	p.fn.operands = p.fn.operands[:0]
	p.parseOperands(true)
	p.expect('=')
	return p.name("an opcode")
}

// parseInst reads the rest of an instruction.
func (p *parser) parseInst(opcode string) {
	f := &p.fn
	if f.NumBlocks() == 0 {
		p.failf("an instruction stands before the first label")
	} else if f.hasEdges {
		p.failf("an instruction stands after the block's edges")
	}
	if p.peek() == '%' {
		p.parseOperands(false)
	}
	i := f.Add(opcode, f.operands...)
	if !p.checkRoom(int32(i)) {
		return
	}
	f.instLines = append(mem.Roomy(f.instLines, 1), p.line)
	for ; p.accept('['); p.expect(']') {
		p.parseAttribute(i)
	}
	if p.acceptArrow() {
		p.parseEdges()
	}
}

func (p *parser) parseOperands(defined bool) {
	for more := true; more && len(p.fn.operands) <= ir.MaxInstOperands; more = p.accept(',') {
		o := ir.Use(p.parseValue(defined))
		if defined {
			o = ir.Def(o.Value)
		}
		if p.accept('@') {
			o = p.parseConstraint(o)
		}
		for p.accept('!') {
			o = p.parseMark(o)
		}
		p.fn.operands = append(p.fn.operands, o)
	}
	if len(p.fn.operands) > ir.MaxInstOperands {
		p.failf("the instruction has more than %d operands", ir.MaxInstOperands)
	}
}

func (p *parser) parseConstraint(o ir.Operand) ir.Operand {
	if p.accept('=') {
		return o.Tied(p.wholeNumber())
	}
	name := p.name("a constraint")
	switch {
	case name == "any":
		return o.Any()
	case name == "stack":
		return o.Stack()
	case name == "in" && p.atOffset():
		return o.Incoming(p.parseOffset())
	case name == "out" && p.atOffset():
		return o.Outgoing(p.parseOffset())
	}
	if r, ok := p.target.Reg(name); ok {
		return o.Fixed(r)
	}
	return o.In(p.findSet(name))
}

// atOffset tells in[8] from a register called in that an attribute follows.
func (p *parser) atOffset() bool {
	ahead := p.scanner
	return ahead.accept('[') && ahead.peek() <= '9'
}

func (p *parser) parseOffset() int {
	p.expect('[')
	offset := p.wholeNumber()
	p.expect(']')
	return offset
}

func (p *parser) findSet(name string) target.Set {
	set, ok := p.target.Set(name)
	if !ok {
		p.failf("target %s has no register or set %s", p.target.Name(), name)
	}
	return set
}

func (p *parser) parseMark(o ir.Operand) ir.Operand {
	switch mark := p.name("early, late, cold or ref"); mark {
	case "early":
		return o.Early()
	case "late":
		return o.Late()
	case "cold":
		if c := o.Constraint(); c != ir.InClass && c != ir.Anywhere {
			p.failf("a cold use can have no constraint but any")
		}
		return o.Cold()
	case "ref":
		p.fn.MarkRef(o.Value)
	default:
		p.failf("want early, late, cold or ref, found %.24q", mark)
	}
	return o
}

func (p *parser) parseAttribute(i ir.Inst) {
	switch name := p.name("an attribute"); name {
	case "clobber":
		p.expect('=')
		p.fn.Clobber(i, p.parseRegs())
	case "remat":
		p.expect('=')
		p.fn.MarkRemat(i, p.number())
	case "mem":
		p.expect('=')
		p.fn.LimitMem(i, p.wholeNumber())
	case "relation":
		p.expect('=')
		p.parseRelated(i)
	case "safepoint":
		p.fn.MarkSafepoint(i)
	case "scan":
		p.expect('=')
		p.fn.ScanRegs(i, p.parseRegs())
	case "commute":
		p.expect('=')
		first := p.wholeNumber()
		p.expect(',')
		p.fn.MarkCommutative(i, first, p.wholeNumber())
	case "noreturn":
		p.fn.MarkNoReturn(i)
	case "live":
		p.fn.ReportLive(i)
	default:
		p.failf("want clobber, remat, mem, relation, safepoint, scan, commute, noreturn or live, found %.24q", name)
	}
}

func (p *parser) parseRegs() (regs target.RegSet) {
	for more := true; more; more = p.accept(',') {
		name := p.name("a register or set")
		if r, ok := p.target.Reg(name); ok {
			regs.Add(r)
		} else if set := p.findSet(name); p.err == nil {
			regs = regs.Union(p.target.SetRegs(set))
		}
	}
	return regs
}

func (p *parser) parseRelated(i ir.Inst) {
	name := p.name("a relation")
	relation, ok := p.target.Relation(name)
	if !ok {
		p.failf("target %s has no relation %s", p.target.Name(), name)
	}
	p.expect('(')
	first := p.wholeNumber()
	p.expect(',')
	p.fn.Relate(i, relation, first, p.wholeNumber())
	p.expect(')')
}
