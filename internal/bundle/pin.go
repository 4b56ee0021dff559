package bundle

import (
	"slices"

	"github.com/regalloc/regalloc/builder"
	"github.com/regalloc/regalloc/internal/cfg"
	"github.com/regalloc/regalloc/internal/constraint"
	"github.com/regalloc/regalloc/internal/mem"
	"github.com/regalloc/regalloc/ir"
	"github.com/regalloc/regalloc/live"
	"github.com/regalloc/regalloc/target"
)

// The exact solver places an instruction around the meetings by way of a replica, in which a def that is delivered is
// fixed to its meeting's register, and each other meeting is one more use, which is fixed and late.

type replicaValue struct {
	web   live.Web
	class target.Class
	value ir.Value
}

// valueOf returns the replica's value for a web that is read.
func (f *Finder) valueOf(w live.Web, c target.Class) ir.Value {
	i := slices.IndexFunc(f.values, func(v replicaValue) bool { return v.web == w && v.class == c })
	f.meter.Tick(len(f.values))
	if i < 0 {
		i, f.values = len(f.values), append(f.values, replicaValue{w, c, f.replica.NewValue(c)})
	}
	return f.values[i].value
}

// pinAround reports whether the last instruction of b can be placed, and leaves its places in rules.
func (f *Finder) pinAround(b cfg.BlockID) bool {
	in, source, m := f.lastInst(b), f.fn.Source, f.fn.Machine
	f.replica.Reset("")
	f.replica.Start(f.replica.NewBlock())
	f.values, f.operands = f.values[:0], append(f.operands[:0], source.Operands(in.Source)...)
	for k := range f.operands {
		o := &f.operands[k]
		if c := source.Class(o.Value); o.IsDef() {
			o.Value = f.replica.NewValue(c)
		} else {
			o.Value = f.valueOf(f.ranges.WebAt[int(in.First)+k], c)
		}
	}
	stacked := 0
	for s := range f.sendsFrom(b) {
		switch meeting := &f.meetings[s.meeting]; {
		case meeting.stacked && s.def != noDef:
			def := &f.operands[f.constraining(s)-in.First]
			if def.Constraint() != ir.Anywhere {
				return false
			}
			*def = def.Stack()
			stacked++
		case !meeting.place.IsReg():
		case s.def == noDef:
			value := f.valueOf(f.ranges.Segments[s.segment].Web, meeting.class)
			f.operands = append(f.operands, ir.Use(value).Fixed(meeting.place.Reg()).Late())
		case !f.fix(&f.operands[f.constraining(s)-in.First], meeting.place.Reg()):
			return false
		}
	}
	replica := constraint.Inst{Source: f.replica.Add("", f.operands...), Defs: in.Defs}
	if replica.Source == ir.NoInst {
		return false
	}
	replica.Uses = uint16(len(f.operands)) - in.Defs
	f.copyAttributes(in.Source, replica.Source)
	if limit, given := source.MemLimit(in.Source); given {
		if limit < stacked {
			return false
		}
		f.replica.LimitMem(replica.Source, limit-stacked)
	}
	f.rules = mem.Zeroed(f.rules, len(f.operands))
	f.classifier.Start(m, &f.replica, f.meter, false)
	return f.classifier.Classify(&replica, f.rules, false) == nil &&
		f.classifier.Pin(&replica, f.rules, m.Allocatable.Minus(f.plan.Usable)) == nil
}

func (f *Finder) copyAttributes(from, to ir.Inst) {
	source := f.fn.Source
	f.replica.Clobber(to, source.Clobbers(from))
	for _, r := range source.Relations(from) {
		f.replica.Relate(to, r.Relation, r.First, r.Second)
	}
}

// fix puts an operand of the replica in r, and reports whether its constraint allows that.
func (f *Finder) fix(o *ir.Operand, r target.Reg) bool {
	allowed := o.Regs(f.fn.Machine.Target, f.replica.Class(o.Value)).Has(r)
	*o = o.Fixed(r)
	return allowed
}

// adoptPins gives the last instruction of b the places that pinAround found.
func (f *Finder) adoptPins(b cfg.BlockID) {
	in := f.lastInst(b)
	for k := in.First; k < in.End(); k++ {
		homed := f.plan.Rules[k].Role == constraint.InSlot && f.rules[k-in.First].Place.Area() == ir.Incoming
		if !homed && f.ranges.WebAt[k] != live.NoWeb {
			f.out.Places.Operands[k].At = f.rules[k-in.First].Place
		}
	}
}

// clashes reports whether a web that must outlast an instruction in a register would meet one of its operands there.
func (f *Finder) clashes(in *constraint.Inst, places []builder.OperandPlaces, w live.Web, place ir.Place) bool {
	overlaps := f.fn.Machine.Overlaps(place.Reg())
	for k, p := range places {
		same := k >= int(in.Defs) && f.ranges.WebAt[int(in.First)+k] == w && p.At == place
		if p.At.IsReg() && overlaps.Has(p.At.Reg()) && !same {
			return true
		}
	}
	return false
}
