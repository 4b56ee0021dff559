package ssa

import (
	"errors"
	"fmt"
	"slices"

	"github.com/regalloc/regalloc/internal/pin"
	"github.com/regalloc/regalloc/ir"
	"github.com/regalloc/regalloc/target"
)

// A shape sums up the constraints of an instruction.
type shape struct {
	fixed     int  // operands with one place
	choosy    bool // an operand takes a subset of its class, or is early or late
	stackDefs bool // a def may be on the stack
	slotDefs  bool // a def must be
	timed     bool // an operand is early or late
	irregular bool // only the exact solver can place it
}

// assignRoles turns the host's constraints into roles, and checks that they can be met.
func (p *Program) assignRoles(id InstID) {
	f, in := p.Source, &p.Insts[id]
	if f.IsCopy(in.Source) {
		p.tieCopy(in)
		return
	}
	source, operands := f.Operands(in.Source), p.Operands[in.First:]
	var s shape
	for k := len(source) - 1; k >= 0; k-- { // uses first, for the defs that are tied to them
		p.assignRole(in, k, source[k], &s)
	}
	if p.leaves(in.Source) {
		p.keepOutOfSaved(in, &s)
	}
	if f.HasClobbers(in.Source) {
		p.Written = p.Written.Union(f.Clobbers(in.Source))
		in.Flags |= Constrained
	}
	if f.IsSafepoint(in.Source) {
		in.Flags, p.HasSafepoints = in.Flags|Safepoint|Constrained, true
	}
	related := len(f.Relations(in.Source)) > 0
	if s.fixed > 0 || s.choosy || related {
		in.Flags |= Constrained
	}
	if f.IsRemat(in.Source) {
		p.markRemat(in, source[0], &operands[0])
	}
	// A def in its value's slot could overwrite an operand of the same web that is read at another time.
	switch {
	case s.irregular || s.timed && s.stackDefs || s.slotDefs && in.Flags&HasCold != 0:
		p.report(in, p.pinAll(in, target.RegSet{}, true))
	case (s.fixed > 1 || s.choosy || related || len(source) > p.SureFit) && !p.plainlyFits(in, &s, related):
		p.report(in, p.solve(in, target.RegSet{}))
	}
	if in.Flags&Mixed != 0 {
		p.softenWithinLimit(in)
	} else if in.Flags&Constrained == 0 && in.Defs <= 1 {
		in.Flags |= Simple
	}
}

// leaves reports whether i, of the block at hand, leaves the function.
func (p *Program) leaves(i ir.Inst) bool {
	_, end := p.Source.Insts(p.Blocks[p.block].Source)
	return i == end-1 && len(p.Out(p.block)) == 0
}

// keepOutOfSaved restricts the operands of an instruction that leaves the function, if there is room. The epilogue
// restores the callee-saved registers before a tail call reads its target.
func (p *Program) keepOutOfSaved(in *Inst, s *shape) {
	operands := p.Operands[in.First:]
	atRisk := func(o Operand) bool {
		return o.MayTakePiece() && p.Classes[p.Values[o.Value].Class].Blocked(p.Saved()) != 0
	}
	if !slices.ContainsFunc(operands, atRisk) {
		return
	}
	in.Flags |= Unsaved
	if p.solve(in, target.RegSet{}) != nil {
		in.Flags &^= Unsaved
		return
	}
	s.choosy = true
	for k := range operands {
		if atRisk(operands[k]) {
			operands[k].Marks |= Restricted
		}
	}
}

// assignSimpleRoles is assignRoles for an instruction that is sure to fit.
func (p *Program) assignSimpleRoles(in *Inst, source []ir.Operand, operands []Operand) {
	in.Flags = Simple
	for k, o := range source {
		if o.Constraint() == ir.Anywhere {
			p.allowMemory(in, &operands[k], o)
		} else if o.Constraint() == ir.TiedToUse {
			in.Flags |= HasTie
			operands[k].Role, operands[k].Tie, operands[1+o.TiedUse()].Marks = Tied, uint16(o.TiedUse()), Overwritten
		}
	}
	if in.Flags&Mixed != 0 {
		p.softenWithinLimit(in)
	}
}

func (p *Program) allowMemory(in *Inst, o *Operand, source ir.Operand) {
	if source.IsCold() {
		o.Role, in.Flags = Passive, in.Flags|Mixed|HasCold
		p.Values[o.Value].Flags |= readInSlot
	} else if !p.settings.NoMemoryOperands {
		o.Role, in.Flags = Flexible, in.Flags|Mixed
	}
}

func (p *Program) assignRole(in *Inst, k int, source ir.Operand, s *shape) {
	o := &p.Operands[int(in.First)+k]
	if source.IsEarly() {
		o.Marks |= Early
	}
	if source.IsLate() && !source.IsCold() {
		o.Marks |= Late
	}
	if o.Marks&(Early|Late) != 0 {
		s.choosy, s.timed = true, true
	}
	info := &p.Values[o.Value]
	switch source.Constraint() {
	case ir.InReg:
		o.Role, o.Pin = Pinned, source.FixedPlace()
		p.Written.Add(source.Reg())
		s.fixed++
	case ir.InSet:
		o.Marks, s.choosy = o.Marks|Restricted, true
	case ir.Anywhere:
		p.allowMemory(in, o, source)
		s.stackDefs = s.stackDefs || source.IsDef()
	case ir.OnStack:
		o.Role, s.stackDefs = InSlot, s.stackDefs || source.IsDef()
		s.slotDefs = s.slotDefs || source.IsDef()
		info.Flags |= readInSlot | SavedAtDef
	case ir.TiedToUse:
		p.tie(in, o, source.TiedUse(), s)
	case ir.InIncoming, ir.InOutgoing:
		o.Role, o.Pin, s.fixed = Pinned, source.FixedPlace(), s.fixed+1
		if source.Constraint() == ir.InIncoming && !source.IsDef() {
			s.irregular = true // it may overwrite the home of another operand
		} else if source.Constraint() == ir.InIncoming && info.Flags&InMemory == 0 {
			o.Role, info.Args, info.Flags = InSlot, int32(k), info.Flags|Homed|SavedAtDef
		}
	default:
	}
	if o.Role > Tied {
		in.Flags |= Mixed
	}
}

func (p *Program) tie(in *Inst, def *Operand, index int, s *shape) {
	use := &p.Operands[int(in.First)+int(in.Defs)+index]
	if use.Role == InSlot || use.Marks&(Late|Overwritten) != 0 || p.Values[use.Value].Class != p.Values[def.Value].Class {
		s.irregular = true
	}
	use.Marks, in.Flags = use.Marks|Overwritten, in.Flags|HasTie
	def.Role, def.Tie = Tied, uint16(index)
	if use.Role == Pinned {
		def.Role, def.Pin, s.fixed = Pinned, use.Pin, s.fixed+1
	}
}

func (p *Program) markRemat(in *Inst, source ir.Operand, def *Operand) {
	in.Flags |= Droppable
	anyRegister := source.Constraint() == ir.InClass || source.Constraint() == ir.Anywhere
	price := p.Prices.Of(p.Source.RematCost(in.Source))
	if anyRegister && !p.settings.NoRemat && price <= p.Prices.Load+p.Prices.Store {
		info := &p.Values[def.Value]
		info.Flags, info.RematPrice, def.Role = info.Flags|Remat, uint16(price), InReg
	}
}

// softenWithinLimit picks the operands that can count on being allowed in memory, last first.
func (p *Program) softenWithinLimit(in *Inst) {
	limit, _ := p.Source.MemLimit(in.Source)
	in.MemLimit = uint16(limit)
	operands := p.Operands[in.First:]
	for k := len(operands) - 1; k >= 0 && limit > 0; k-- {
		if o := &operands[k]; o.Role == Flexible && o.Marks&Overwritten == 0 {
			o.Role = Soft
			limit--
		}
	}
}

// plainlyFits recognises the usual call, which saves a search: its fixed registers are apart, and leave plenty.
func (p *Program) plainlyFits(in *Inst, s *shape, related bool) bool {
	if s.choosy || related {
		return false
	}
	defs, uses := p.OperandsOf(in)
	for _, operands := range [...][]Operand{defs, uses} {
		var taken target.RegSet
		free := 0
		for _, o := range operands {
			switch {
			case o.Role == Passive:
			case o.Pin == ir.Nowhere:
				free++
			case !o.Pin.IsReg() || taken.Has(o.Pin.Reg()):
				return false
			default:
				taken = taken.Union(p.Overlaps(o.Pin.Reg()))
			}
		}
		if free > 0 && free+s.fixed > p.SureFit {
			return false
		}
	}
	return true
}

func (p *Program) solve(in *Inst, avoid target.RegSet) error {
	p.Watch.Tick(64)
	return p.pins.Solve(&p.Machine, pin.Problem{Func: p.Source, Inst: in.Source, Avoid: avoid, Unsaved: in.Flags&Unsaved != 0})
}

// PinAll fixes the place of each operand of an instruction, preferring registers that do not overlap avoid. From then
// on it needs no piece to be in a register.
func (p *Program) PinAll(id InstID, avoid target.RegSet) error {
	in := &p.Insts[id]
	if in.Flags&IsCopy == 0 {
		return p.pinAll(in, avoid, false)
	}
	defs, uses := p.OperandsOf(in)
	place := ir.RegPlace(p.Classes[p.Values[defs[0].Value].Class].Regs[0])
	defs[0].Role, defs[0].Pin, uses[0].Role, uses[0].Pin = Pinned, place, Pinned, place
	in.Flags = in.Flags&^Simple | Mixed | Constrained | AllPinned
	return nil
}

// pinAll leaves alone the operands that can always be in their value's slot, unless isolate is set.
func (p *Program) pinAll(in *Inst, avoid target.RegSet, isolate bool) error {
	if err := p.solve(in, avoid); err != nil {
		return err
	}
	in.Flags = in.Flags&^Simple | Mixed | Constrained | AllPinned
	defs, uses := p.OperandsOf(in)
	source, area := p.Source.Operands(in.Source), 0
	for k := len(source) - 1; k >= 0; k-- {
		o := &p.Operands[int(in.First)+k]
		switch {
		case o.Pin != ir.Nowhere || !isolate && (o.Role == Passive || o.Role == InSlot):
			continue
		case source[k].Constraint() == ir.TiedToUse:
			o.Pin = uses[source[k].TiedUse()].Pin
		case p.pins.Places[k] != ir.Nowhere:
			o.Pin = p.pins.Places[k]
		default:
			size := p.Classes[p.Values[o.Value].Class].Size
			for d := range defs {
				if o.Marks&Overwritten != 0 && source[d].Constraint() == ir.TiedToUse && len(defs)+source[d].TiedUse() == k {
					size = max(size, p.Classes[p.Values[defs[d].Value].Class].Size)
				}
			}
			area = (area + size - 1) &^ (size - 1)
			o.Pin, area = ir.StackPlace(ir.Spill, area), area+size
		}
		o.Role = Pinned
	}
	p.PinArea = max(p.PinArea, area)
	return nil
}

func (p *Program) report(in *Inst, err error) {
	if errors.Is(err, pin.ErrImpossible) {
		err = fmt.Errorf("%w: %s", err, p.pins.Explain())
	}
	if err != nil && p.fault == nil {
		p.fault = p.Source.Errorf(p.Blocks[p.block].Source, in.Source, "%v", err)
	}
}
