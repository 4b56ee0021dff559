package onepass

import (
	"slices"

	"github.com/regalloc/regalloc/internal/cfg"
	"github.com/regalloc/regalloc/internal/mem"
	"github.com/regalloc/regalloc/ir"
)

// A scanner makes a program in one pass over a function.
type scanner struct {
	job
	renamer
	idle []bool // by cfg.BlockID
}

// tickEvery is how many instructions pass between two counts of work. Lower stops sooner when cancelled.
const tickEvery = 256

// scan bypasses the empty blocks of the graph, and returns the program.
func (s *scanner) scan(j job) *program {
	s.job = j
	s.start(j)
	p := &s.p
	s.bypassIdle()
	p.findLoops(s.graph)
	var time, calls int64
	for b := range cfg.BlockID(len(p.blocks)) {
		blk := &p.blocks[b]
		blk.timeBefore, blk.callsBefore = time, calls
		blk.first, blk.end = position(len(p.insts)), position(len(p.insts))
		blk.firstOperand = int32(len(p.operands))
		if int(b) == len(s.idle) || s.idle[b] {
			continue
		}
		s.scanBlock(b, blk)
		weight := int64(s.graph.Blocks[b].Weight)
		blk.weight = float32(weight)
		time += weight * (int64(blk.end-blk.first) + callLength*int64(blk.calls))
		calls += weight * int64(min(blk.calls, 1)+min(blk.calls, callsThatCount)) / 2
	}
	s.linkCopies()
	return p
}

func (s *scanner) bypassIdle() {
	f, g := s.f, s.graph
	s.idle = mem.Sized(s.idle, len(g.Blocks))
	for b := range g.Blocks {
		source := g.Blocks[b].Source
		first, end := f.Insts(source)
		s.idle[b] = end-first == 1 && s.isEmpty(first) && len(f.Params(source)) == 0
	}
	g.Bypass(s.idle)
}

func (s *scanner) isEmpty(i ir.Inst) bool { return s.f.IsPlain(i) && len(s.f.Operands(i)) == 0 }

func (s *scanner) scanBlock(b cfg.BlockID, blk *block) {
	f, p := s.f, &s.p
	out := s.graph.Out(b)
	s.block = b
	for _, e := range out {
		blk.unwinds = blk.unwinds || s.graph.Edges[e].Sealed || s.graph.Edges[e].Unwinds
	}
	p.unwinds = p.unwinds || blk.unwinds
	first, end := f.Insts(s.graph.Blocks[b].Source)
	s.defineParams(blk, first)
	for i := first; i < end; i++ {
		if i%tickEvery == 0 {
			s.meter.Tick(tickEvery)
		}
		switch operands := f.Operands(i); {
		case f.IsCopy(i):
			// Variables are assigned ahead of an instruction that may unwind, so it must not read their old values.
			if from := s.read(operands[1].Value); blk.unwinds && p.values[from].flags&isVariable != 0 {
				s.addCopy(i, s.define(operands[0].Value), from)
			} else {
				s.write(operands[0].Value, from)
			}
		case f.IsSimple(i) && (i < end-1 || len(out) > 0):
			if len(operands) > 0 || i == end-1 {
				s.addInst(i, operands)
			}
		case f.IsRemat(i) && s.isCheapConstant(i, operands[0]):
			p.values[s.define(operands[0].Value)].flags = isConstant
			p.dropped = append(p.dropped, i)
		default:
			s.addConstrained(blk, i, operands, i == end-1)
		}
	}
	blk.end = position(len(p.insts))
	s.endBlock(blk, out)
}

func (s *scanner) isCheapConstant(i ir.Inst, def ir.Operand) bool {
	costs := s.units.Costs()
	return (def.Constraint() == ir.InClass || def.Constraint() == ir.Anywhere) &&
		s.f.RematCost(i) <= costs.Load+costs.Store
}

// addInst adds an instruction as though it were unconstrained, if it has few enough operands.
func (s *scanner) addInst(i ir.Inst, source []ir.Operand) []operand {
	p := &s.p
	at, defs := position(len(p.insts)), len(s.f.Defs(i))
	operands := mem.Extend(&p.operands, len(source))
	names, b := s.names, s.block
	for k := defs; k < len(source); k++ {
		n := &names[source[k].Value]
		if n.seenIn != b+1 {
			s.bringIn(source[k].Value, n)
		}
		operands[k] = operand{n.value, at}
		if source[k].IsCold() {
			operands[k].at = onlyCold
			s.expose(n.value)
		} else if p.values[n.value].usedIn != b {
			s.addUse(n.value, at)
		}
	}
	for k, def := range source[:defs] {
		operands[k] = operand{s.define(def.Value), never}
	}
	in := mem.Push(&p.insts)
	in.source, in.firstPlace = i, int32(s.f.FirstOperand(i))
	in.defs, in.uses = uint16(defs), uint16(len(source)-defs)
	if defs > 1 || len(source) > s.units.AlwaysFit {
		in.kind = constrained
	} else if defs == 1 && source[0].Constraint() == ir.TiedToUse {
		in.tie = uint8(1 + source[0].TiedUse())
	}
	return operands
}

func (s *scanner) addConstrained(blk *block, i ir.Inst, source []ir.Operand, isLast bool) {
	f, p := s.f, &s.p
	operands := s.addInst(i, source)
	if !s.isEmpty(i) {
		p.insts[len(p.insts)-1].kind = constrained
	}
	if len(f.Relations(i)) > 0 {
		s.budget.Fail(errRelation)
	}
	if f.HasClobbers(i) {
		blk.calls++
		p.written = p.written.Union(f.Clobbers(i))
	}
	for k, o := range source {
		switch v, place := &p.values[operands[k].value], o.FixedPlace(); {
		case place.IsReg() && o.IsDef():
			p.written.Add(place.Reg())
		case place.IsReg() && v.hint == noUnit:
			v.hint = s.units.of[place.Reg()]
		case place.IsStack() && o.IsDef():
			v.home = place
			if place.Area() == ir.Outgoing {
				v.flags |= isOutgoing
				s.rescue(i, o.Value, operands[k].value, isLast)
			}
		}
	}
}

// rescue takes a result out of the outgoing area: at once, or on the edges if its instruction ends the block.
func (s *scanner) rescue(i ir.Inst, x ir.Value, id valueID, isLast bool) {
	switch {
	case s.read(x) != id: // the instruction defines x twice
	case isLast:
		s.assignAtEnd(x)
	default:
		s.names[x].value = s.newValue(x)
		s.addCopy(i+1, s.read(x), id)
	}
}

// addCopy adds to = from as an instruction, whose moves go before i.
func (s *scanner) addCopy(i ir.Inst, to, from valueID) {
	p := &s.p
	at := position(len(p.insts))
	p.operands = append(p.operands, operand{to, never}, operand{from, at})
	p.insts = append(p.insts, inst{source: i, defs: 1, uses: 1, kind: unfoldedCopy, tie: 1})
}

// defineParams gives each parameter a value. A sealed edge must pass its arguments before its branch, when another
// edge may still need the parameter's old value. So a landing pad receives them in values that it copies at once.
func (s *scanner) defineParams(blk *block, first ir.Inst) {
	params, p := s.f.Params(s.graph.Blocks[s.block].Source), &s.p
	blk.params = ir.Span{Start: int32(len(p.values)), End: int32(len(p.values) + len(params))}
	for _, x := range params {
		v := &p.values[s.newValue(x)]
		v.flags, v.usedIn = isParam, cfg.Unreached
	}
	isPad := s.graph.Blocks[s.block].LandingPad
	for k, x := range params {
		if id := valueID(blk.params.Start) + valueID(k); isPad {
			s.addCopy(first, s.define(x), id)
		} else {
			s.write(x, id)
		}
	}
	if isPad && len(params) > 0 && !s.findDeliveries(p.values[blk.params.Start:blk.params.End]) {
		s.budget.Fail(errUndelivered)
	}
}

// findDeliveries marks the parameters of a landing pad that its sealed edges define in a register. It reports whether
// the edges agree.
func (s *scanner) findDeliveries(params []value) bool {
	var previous *cfg.Edge
	var delivered mask
	unwound := false
	in := s.graph.In(s.block)
	for k := range in {
		edge := &in[k]
		if !edge.Sealed {
			unwound = unwound || s.f.IsUnsplittable(edge.Source)
			continue
		}
		args := s.f.Args(edge.Source)
		if previous != nil && previous.From == edge.From && !slices.Equal(args, s.f.Args(previous.Source)) {
			return false
		}
		for n, arg := range args {
			at, ok := s.deliveredIn(edge, arg)
			if previous == nil && at != noUnit && !delivered.has(at) {
				params[n].flags, params[n].hint = isParam|isDelivered, at
				delivered |= at.mask()
			}
			if !ok || at != params[n].hint {
				return false
			}
		}
		previous = edge
	}
	return !unwound || delivered == 0
}

// deliveredIn returns the unit in which the last instruction before an edge defines x, if it defines x at all.
func (s *scanner) deliveredIn(edge *cfg.Edge, x ir.Value) (at unit, ok bool) {
	_, end := s.f.Insts(s.graph.Blocks[edge.From].Source)
	defs := s.f.Defs(end - 1)
	s.budget.Spend(len(defs))
	for _, def := range slices.Backward(defs) {
		if def.Value == x {
			return s.units.of[def.Reg()], def.Constraint() == ir.InReg
		}
	}
	return noUnit, s.budget.Running()
}
