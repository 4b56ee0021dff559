package reassign

import (
	"sort"

	"github.com/regalloc/regalloc/internal/constraint"
	"github.com/regalloc/regalloc/internal/machine"
	"github.com/regalloc/regalloc/internal/mem"
	"github.com/regalloc/regalloc/internal/ssa"
	"github.com/regalloc/regalloc/ir"
	"github.com/regalloc/regalloc/live"
)

// occupy marks the registers of the web as taken, or as free.
func (im *Improver) occupy(take bool) {
	p, taken := &im.web, im.occupancy.taken
	mark := func(at point, registers units) {
		taken[at] &^= registers
		if take {
			taken[at] |= registers
		}
	}
	for n := range p.nodes {
		node := &p.nodes[n]
		for at := node.start; at < node.end && node.is.register != 0; at++ {
			mark(at, node.is.register)
		}
		im.meter.Tick(int(node.end - node.start))
	}
	for t := range p.steps {
		s := &p.steps[t]
		registers := s.fixed | s.current
		if s.kind == useStep || s.kind == updateStep || s.early {
			mark(s.at+reading, registers)
		}
		if s.kind == defStep || s.kind == updateStep {
			mark(s.at+writing, registers)
		} else if s.late != 0 {
			mark(s.at+writing, s.late)
		}
	}
}

// findFreeRegisters says which registers each node and each floating operand could take, with the web taken out.
func (im *Improver) findFreeRegisters() {
	p, o := &im.web, &im.occupancy
	c, class := p.info.Class, &im.fn.Machine.Classes[p.info.Class]
	usable := im.units.among(c, class.Among(o.usable))
	clobbers := o.clobbers
	for n := range p.nodes {
		node := &p.nodes[n]
		if node.mustSpill {
			continue
		}
		node.free = usable
		for at := node.start; at < node.end && node.free != 0; at++ {
			node.free &^= o.taken[at]
			im.looksLeft--
		}
		if len(clobbers) > 0 && clobbers[0].at < node.start {
			clobbers = clobbers[sort.Search(len(clobbers), func(i int) bool { return clobbers[i].at >= node.start }):]
		}
		for ; len(clobbers) > 0 && clobbers[0].at < node.end && node.free != 0; clobbers = clobbers[1:] {
			node.free &^= im.units.among(c, im.destroyedBy(clobbers[0].inst, class))
		}
	}
	for t := range p.steps {
		s := &p.steps[t]
		if !s.floats {
			continue
		}
		s.accepted &= usable
		if s.kind != defStep || s.early {
			s.accepted &^= o.taken[s.at+reading]
		}
		if s.kind != useStep {
			s.accepted &^= o.taken[s.at+writing]
		}
	}
}

// destroyedBy returns the registers in which the web cannot outlast an instruction.
func (im *Improver) destroyedBy(i ir.Inst, class *machine.Class) machine.Mask {
	f := im.fn.Source
	destroyed := class.Blocked(f.Clobbers(i))
	if im.web.info.Flags&ssa.IsRef != 0 && f.IsSafepoint(i) {
		destroyed |= class.All &^ class.Among(f.ScannedRegs(i))
	}
	return destroyed
}

// apply writes the web's new locations into the assignment.
func (im *Improver) apply() {
	p, places := &im.web, im.places
	im.countEdgeEdits(-1)
	for n := range p.nodes {
		node := &p.nodes[n]
		place := im.units.place(p.info.Class, node.is.register)
		switch {
		case node.cut != noCut:
			places.Cuts[node.cut].To = place
		case node.operand != noOperand:
			places.Operands[node.operand].After = place
		default:
			places.Entry[node.segment] = place
		}
		if node.segment >= live.FirstSegment {
			places.Exit[node.segment], places.InSlot[node.segment] = place, node.is.inSlot
		}
		im.gains.ToMemory += mem.Bit(node.was.register != 0 && place == ir.Nowhere)
	}
	for _, cold := range p.colds {
		places.Operands[cold.operand].At = im.units.place(p.info.Class, p.nodes[cold.node].is.register)
	}
	for t := range p.steps {
		if s := &p.steps[t]; s.floats {
			s.current = p.priceNow(s).register
			im.placeFloating(s)
		}
	}
	im.countEdgeEdits(+1)
}

func (im *Improver) placeFloating(s *step) {
	in := &im.plan.Insts[s.inst]
	for k := in.First; k < in.End(); k++ {
		rule, isDef := &im.plan.Rules[k], k < in.FirstUse()
		floats := s.kind == updateStep || s.kind == defStep && isDef || s.kind == useStep && !isDef && !staysPut(rule)
		if floats && im.ranges.WebAt[k] == im.web.web && rule.Role != constraint.Cold {
			im.places.Operands[k].At = im.units.place(im.web.info.Class, s.current)
		}
	}
}

func (im *Improver) countEdgeEdits(change int32) {
	for t := range im.web.steps {
		if link := im.web.steps[t].link; link != nil && im.places.HasEdit(link) {
			im.occupancy.edgeEdits[link.Edge] += change
		}
	}
}
