package reassign

import (
	"github.com/regalloc/regalloc/coalesce"
	"github.com/regalloc/regalloc/internal/cfg"
	"github.com/regalloc/regalloc/internal/constraint"
	"github.com/regalloc/regalloc/internal/machine"
	"github.com/regalloc/regalloc/internal/mem"
	"github.com/regalloc/regalloc/internal/ssa"
	"github.com/regalloc/regalloc/ir"
	"github.com/regalloc/regalloc/live"
)

// describe takes a web apart into nodes and steps. It reports false for one that has an operand or an edge too
// irregular for them, which then stays as it is.
func (im *Improver) describe(w live.Web) bool {
	p := &im.web
	p.web, p.info = w, &im.ranges.Webs.Info[w]
	p.prices, p.alwaysInSlot = &im.fn.Machine.Prices, p.info.Flags&(ssa.Remat|ssa.StoredAtDef) != 0
	p.nodes, p.steps, p.colds = p.nodes[:0], p.steps[:0], p.colds[:0]
	p.nodeOf, p.open = mem.Sized(p.nodeOf, len(im.ranges.Segments)), noNode
	for i := im.events.first[w]; i != endOfEvents; i = im.events.all[i].next {
		switch e := &im.events.all[i]; {
		case e.inst == ssa.AtEntry:
			im.beginNode(e.block, pointOf(e.block, im.fn.Starts[e.block]), e.segment, im.places.Entry[e.segment])
		case e.cut != noCut:
			im.addCut(e)
		case !im.addInst(e):
			return false
		}
	}
	for n := range nodeID(len(p.nodes)) {
		if !im.addLinks(n) {
			return false
		}
	}
	return len(p.nodes) > 0
}

// beginNode adds a node, which lasts to the end of its block unless an event ends it.
func (im *Improver) beginNode(b cfg.BlockID, start point, segment live.SegmentID, place ir.Place) *node {
	p := &im.web
	p.open = nodeID(len(p.nodes))
	n := mem.Push(&p.nodes)
	n.leader = p.open
	n.block, n.weight = b, im.fn.CFG.Blocks[b].Weight
	n.start, n.end = start, pointOf(b, im.fn.Starts[b+1])+1
	n.segment, n.operand, n.cut = segment, noOperand, noCut
	n.needsSlot = p.alwaysInSlot || segment == live.Spilled
	n.is = location{im.units.at(place), n.needsSlot || im.places.InSlot[segment] || place == ir.Nowhere}
	if segment >= live.FirstSegment {
		p.nodeOf[segment] = segmentNodes{p.open, p.open}
		n.mustSpill = im.ranges.Segments[segment].Flags&live.MustSpill != 0
	}
	return n
}

// beginAfter adds the node of the segment after an operand, if there is one, and returns it.
func (im *Improver) beginAfter(k int32, b cfg.BlockID, start point, inSlot bool) nodeID {
	im.web.open = noNode
	if segment := im.plan.After[k]; segment != live.Dead {
		n := im.beginNode(b, start, segment, im.places.Operands[k].After)
		n.operand = k
		n.is.inSlot = n.is.inSlot || inSlot && segment == live.Short
	}
	return im.web.open
}

func (im *Improver) newStep(kind stepKind, e *event) step {
	return step{
		kind: kind, from: noNode, to: noNode, inst: e.inst, at: pointOf(e.block, e.inst), restore: im.web.info.Restore(),
		weight: im.fn.CFG.Blocks[e.block].Weight, move: machine.Cost(coalesce.InBlock(im.fn, e.block)),
		accepted: im.units.classes[im.web.info.Class].all, mayBeSlot: im.web.info.Flags&ssa.Remat == 0,
	}
}

func (im *Improver) addCut(e *event) {
	p, s := &im.web, im.newStep(cutStep, e)
	s.from = p.open
	p.nodes[s.from].end = s.at + reading
	before := p.nodes[s.from]
	first := p.nodeOf[before.segment].first
	n := im.beginNode(e.block, s.at+reading, before.segment, im.places.Cuts[e.cut].To)
	n.cut, n.is.inSlot = e.cut, before.is.inSlot
	p.nodeOf[before.segment].first = first
	s.to = p.open
	p.steps = append(p.steps, s)
}

// touches are the operands of the web in one instruction.
type touches struct {
	def, ending, coldEnding int32 // the def, and the uses that end a segment, or noOperand
	defs, uses, colds       int
	timed                   bool // one is early or late
	othersInSlots           int
}

// maxOperands is the widest instruction whose webs are solved again. Each of them looks at every operand.
const maxOperands = 32

func (im *Improver) findTouches(in *constraint.Inst) touches {
	t := touches{def: noOperand, ending: noOperand, coldEnding: noOperand}
	for k := in.First; k < in.End(); k++ {
		rule, ends := &im.plan.Rules[k], im.plan.After[k] != live.Continues
		if im.ranges.WebAt[k] != im.web.web {
			t.othersInSlots += mem.Bit(rule.MayBeInSlot() && im.places.Operands[k].At == ir.Nowhere)
			continue
		}
		t.timed = t.timed || rule.Marks&(constraint.Early|constraint.Late) != 0
		switch {
		case k < in.FirstUse():
			t.def = k
			t.defs++
		case rule.Role == constraint.Cold:
			t.colds++
			if ends {
				t.coldEnding = k
			}
		default:
			t.uses++
			if ends {
				t.ending = k
			}
		}
	}
	return t
}

func (im *Improver) addInst(e *event) bool {
	p, in := &im.web, &im.plan.Insts[e.inst]
	const leftAlone = constraint.Pinned | constraint.Wide | constraint.IsCopy | constraint.Sealing
	if in.End()-in.First > maxOperands || in.Flags&leftAlone != 0 || len(in.Relations(im.fn.Source)) > 0 {
		return false
	}
	t := im.findTouches(in)
	if t.defs > 1 || t.defs == 1 && (t.colds > 0 || t.timed && t.uses > 0) {
		return false
	}
	if t.defs == 1 && im.plan.Rules[t.def].Role == constraint.Tied &&
		im.ranges.WebAt[in.FirstUse()+int32(im.plan.Rules[t.def].Tie)] == p.web {
		return im.addUpdate(e, in, &t)
	}
	if t.uses > 0 && !im.addUses(e, in, &t) {
		return false
	}
	for k := in.FirstUse(); k < in.End() && t.colds > 0; k++ {
		if im.ranges.WebAt[k] == p.web && im.plan.Rules[k].Role == constraint.Cold && p.open != noNode {
			p.colds = append(p.colds, coldUse{k, p.open})
		}
	}
	if t.coldEnding != noOperand {
		p.nodes[p.open].end, p.open = pointOf(e.block, e.inst)+settled, noNode
	}
	if t.defs > 0 {
		im.addDef(e, in, &t)
	}
	return true
}

// float adds an operand to those of the step that share a place of its choice.
func (im *Improver) float(s *step, in *constraint.Inst, k int32) {
	rule, class := &im.plan.Rules[k], im.web.info.Class
	s.floats = true
	s.current |= im.units.at(im.places.Operands[k].At)
	s.mayBeSlot = s.mayBeSlot && (rule.MayBeInSlot() || rule.Role == constraint.Tied)
	if rule.Marks&constraint.Restricted != 0 {
		m := im.fn.Machine
		s.accepted &= im.units.among(class, in.Subset(m, im.fn.Source, int(k-in.First), &m.Classes[class]))
	}
}

// staysPut reports whether a use keeps its place: it is fixed, read late, or tied to the def of another web.
func staysPut(rule *constraint.Rule) bool {
	return !rule.TakesRange() || rule.Marks&(constraint.Late|constraint.Overwritten) != 0
}

func (im *Improver) addUses(e *event, in *constraint.Inst, t *touches) bool {
	p, s := &im.web, im.newStep(useStep, e)
	for k := in.FirstUse(); k < in.End(); k++ {
		rule, place := &im.plan.Rules[k], im.places.Operands[k].At
		switch {
		case im.ranges.WebAt[k] != p.web || rule.Role == constraint.Cold:
		case !staysPut(rule):
			im.float(&s, in, k)
		case rule.Marks&constraint.Overwritten != 0 && im.hasEarlyDef(in):
			return false
		case place == ir.Nowhere:
			s.readsSlot = true
		case !place.IsReg():
			s.onStack++
		default:
			s.fixed |= im.units.at(place)
			if rule.Marks&constraint.Late != 0 {
				s.late |= im.units.at(place)
			}
		}
	}
	s.mayBeSlot = s.mayBeSlot && t.uses+t.othersInSlots <= int(in.MemLimit)
	if t.ending == noOperand { // each use reads the slot
		p.nodes[p.open].needsSlot = p.nodes[p.open].is.inSlot
		return !s.floats && s.fixed == 0 && s.onStack == 0
	}
	s.from = p.open
	p.nodes[s.from].end = s.at + reading
	s.to = im.beginAfter(t.ending, e.block, s.at+reading, p.nodes[s.from].is.inSlot)
	p.steps = append(p.steps, s)
	return true
}

func (im *Improver) hasEarlyDef(in *constraint.Inst) bool {
	for _, rule := range im.plan.Rules[in.First:in.FirstUse()] {
		if rule.Marks&constraint.Early != 0 {
			return true
		}
	}
	return false
}

func (im *Improver) addUpdate(e *event, in *constraint.Inst, t *touches) bool {
	p, s := &im.web, im.newStep(updateStep, e)
	for k := in.First; k < in.End(); k++ {
		if im.ranges.WebAt[k] != p.web {
			continue
		}
		rule := &im.plan.Rules[k]
		if k != t.def && (!rule.TakesRange() || rule.Marks&constraint.Overwritten != 0 && in.Defs > 1) {
			return false
		}
		im.float(&s, in, k)
	}
	s.mayBeSlot = s.mayBeSlot && t.uses == 1 && t.othersInSlots < int(in.MemLimit) && in.Flags&constraint.Constrained == 0
	if s.current.Len() > 1 {
		return false
	}
	s.from = p.open
	p.nodes[s.from].end = s.at + reading
	s.to = im.beginAfter(t.def, e.block, s.at+settled, false)
	p.steps = append(p.steps, s)
	return true
}

func (im *Improver) addDef(e *event, in *constraint.Inst, t *touches) {
	p, s := &im.web, im.newStep(defStep, e)
	rule, place := &im.plan.Rules[t.def], im.places.Operands[t.def].At
	s.early = rule.Marks&constraint.Early != 0
	s.arrives = e.inst == 0 && e.block == 0
	switch {
	case im.plan.After[t.def] == live.Dead && !place.IsReg():
		return
	case rule.TakesRange() && im.plan.After[t.def] != live.Dead:
		im.float(&s, in, t.def)
		s.mayBeSlot = s.mayBeSlot && t.othersInSlots+t.uses < int(in.MemLimit)
	case place.IsReg():
		s.fixed = im.units.at(place)
	default:
		s.readsSlot = place == ir.Nowhere
	}
	s.to = im.beginAfter(t.def, e.block, s.at+settled, false)
	p.steps = append(p.steps, s)
}

// addLinks adds the steps that enter a node from other blocks, and those that leave it for other webs.
func (im *Improver) addLinks(n nodeID) bool {
	p, r, graph := &im.web, im.ranges, &im.fn.CFG
	node := &p.nodes[n]
	if node.segment < live.FirstSegment {
		return true
	}
	block, ends := &graph.Blocks[node.block], p.nodeOf[node.segment]
	if node.segment < r.EntryEnd && ends.first == n {
		if block.LandingPad {
			return false
		}
		for e := block.In; e < block.InEnd; e++ {
			im.addLink(r.Into(e, node.segment), n)
		}
	}
	for _, e := range graph.Out(node.block) {
		if ends.last != n || r.Segments[node.segment].Flags&live.LiveOut == 0 {
			break
		}
		if graph.Blocks[graph.Edges[e].To].LandingPad {
			return false
		}
		for k := 0; r.Copies[e] && k < len(r.On(e)); k++ {
			im.looksLeft--
			if link := &r.On(e)[k]; link.Copy && link.From == node.segment {
				s := im.newLinkStep(copyOutStep, link)
				s.from, s.other = n, location{im.units.at(im.places.Entry[link.To]), im.places.InSlot[link.To]}
				p.steps = append(p.steps, s)
			}
		}
	}
	return true
}

func (im *Improver) addLink(link *live.Link, to nodeID) {
	p, s := &im.web, im.newLinkStep(linkStep, link)
	s.to = to
	if link.Copy {
		s.kind, s.other = copyInStep, location{im.units.at(im.places.Exit[link.From]), true}
	} else {
		s.from = p.nodeOf[link.From].last
	}
	if s.from != s.to {
		p.steps = append(p.steps, s)
	}
}

func (im *Improver) newLinkStep(kind stepKind, link *live.Link) step {
	edge := &im.fn.CFG.Edges[link.Edge]
	s := step{
		kind: kind, from: noNode, to: noNode, link: link, restore: im.ranges.WebOf(link.From).Restore(),
		weight: edge.Weight, move: machine.Cost(coalesce.At(im.fn, edge.Weight)),
	}
	if edge.Critical { // the webs with edits there share its jump
		others := im.occupancy.edgeEdits[link.Edge] - int32(mem.Bit(im.places.HasEdit(link)))
		s.jump = edge.Weight * im.fn.Machine.Prices.Jump / machine.Cost(1+max(others, 0))
		s.hoisted = s.jump
		if im.fn.CanPrecedeBranch(edge.From) {
			s.hoisted = min(s.jump, (im.fn.CFG.Blocks[edge.From].Weight-edge.Weight)*im.fn.Machine.Prices.Move+1)
		}
	}
	return s
}
