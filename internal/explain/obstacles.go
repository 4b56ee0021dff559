package explain

import (
	"cmp"

	"github.com/regalloc/regalloc/internal/machine"
	"github.com/regalloc/regalloc/ir"
)

// An obstacle is an instruction that keeps values out of registers.
type obstacle struct {
	site
	kind       obstacleKind
	freq       float64
	need, have int  // registers, at a call or a peak
	unsaved    bool // it would have more if the function saved more
}

// The kinds are in order of how well they explain a spill.
type obstacleKind uint8

const (
	passableCall obstacleKind = iota // enough registers survive it, but not always those that the values were in
	peak
	call
	safepoint
	exceptionEdge
	stackOperand
)

// compare ranks what leaves no choice over what does, and then the hottest first: the allocator gave way to that one.
func (o *obstacle) compare(other *obstacle) int {
	return cmp.Or(
		cmp.Compare(min(o.kind, peak), min(other.kind, peak)),
		cmp.Compare(o.freq, other.freq),
		cmp.Compare(o.kind, other.kind),
		cmp.Compare(o.need-o.have, other.need-other.have),
		cmp.Compare(other.inst, o.inst),
	)
}

// obstaclesAt returns the events of the values that wait in their slots while the instruction of p runs.
func (l *level) obstaclesAt(p point) (events []event) {
	waiting := p.after.waiting()
	if len(waiting) == 0 || l.f.IsCopy(p.inst) || l.Dropped[p.inst] {
		return nil
	}
	byBank, roots := make([]liveSet, len(l.machine.Banks)), liveSet(nil)
	for _, at := range waiting {
		bank := l.classOf(at.Value).Bank
		byBank[bank] = append(byBank[bank], at)
		if l.f.IsRef(at.Value) && l.f.IsSafepoint(p.inst) && l.f.ScannedRegs(p.inst).IsEmpty() {
			roots = append(roots, at)
		}
	}
	for bank, waiting := range byBank {
		if len(waiting) == 0 {
			continue
		}
		if o := l.shortageAt(p, machine.BankID(bank)); o != nil {
			events = append(events, event{kind: passes, slots: waiting.slots(), obstacle: o})
		}
	}
	if len(roots) > 0 {
		events = append(events, l.passing(p.site, safepoint, roots.slots()...))
	}
	return events
}

func (l *level) passing(at site, kind obstacleKind, slots ...ir.Place) event {
	return event{kind: passes, slots: slots, obstacle: &obstacle{site: at, kind: kind, freq: l.freqAt(at)}}
}

func (l *level) classOf(v ir.Value) *machine.Class { return &l.machine.Classes[l.f.Class(v)] }

// shortageAt returns the call or the peak that the instruction of p is for the registers of a bank, or nil.
func (l *level) shortageAt(p point, id machine.BankID) *obstacle {
	bank := &l.machine.Banks[id]
	var written, writtenEarly machine.Mask
	for k, place := range l.Defs(p.inst) {
		if place.IsReg() {
			written |= bank.Overlaps[place.Reg()]
			if l.f.Defs(p.inst)[k].IsEarly() {
				writtenEarly |= bank.Overlaps[place.Reg()]
			}
		}
	}
	takenBefore, waitingBefore := l.demand(p.before, id)
	takenAfter, waitingAfter := l.demand(p.after, id)
	usable := bank.All &^ bank.Blocked(l.unsaved)
	surviving := usable &^ bank.Blocked(l.f.Clobbers(p.inst))
	across := (takenAfter &^ written).Len() + waitingAfter
	most := max((takenBefore|writtenEarly).Len()+waitingBefore, (takenAfter|written).Len()+waitingAfter)

	o := obstacle{site: p.site, freq: l.freqAt(p.site), need: across, have: surviving.Len(), unsaved: usable != bank.All}
	switch {
	case surviving != usable && across > surviving.Len():
		o.kind = call
	case most > usable.Len():
		o.kind, o.need, o.have = peak, most, usable.Len()
	case surviving != usable:
		o.kind = passableCall
	default:
		return nil
	}
	return &o
}

// demand returns the register units of a bank that live values take, and how many more those on the stack would.
func (l *level) demand(live liveSet, bank machine.BankID) (taken machine.Mask, waiting int) {
	for _, at := range live {
		if at.Place.IsReg() {
			taken |= l.machine.Banks[bank].Overlaps[at.Place.Reg()]
		}
	}
	for _, at := range live.waiting() {
		if class := l.classOf(at.Value); class.Bank == bank {
			waiting += int(class.Units)
		}
	}
	return taken, waiting
}

// stackOperands returns an event for the operands that the instruction itself wants on the stack, if it has any.
func (l *level) stackOperands(at site, operands []ir.Operand, places []ir.Place) []event {
	var slots []ir.Place
	for k, o := range operands {
		if o.Constraint() == ir.OnStack {
			slots = append(slots, places[k])
		}
	}
	if slots == nil {
		return nil
	}
	return []event{l.passing(at, stackOperand, slots...)}
}
