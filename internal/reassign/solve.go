package reassign

import (
	"context"

	"github.com/regalloc/regalloc/graph"
	"github.com/regalloc/regalloc/internal/machine"
	"github.com/regalloc/regalloc/internal/mem"
	"github.com/regalloc/regalloc/live"
)

// chooseCandidates picks the likeliest registers: those that the web has, those that its operands and
// copies are fixed to, and those that are free where it is hot.
func (im *Improver) chooseCandidates() {
	p := &im.web
	var score [64]machine.Cost
	var scored units
	add := func(registers units, weight machine.Cost) {
		scored |= registers
		for ; registers != 0; registers &= registers - 1 {
			score[registers.Lowest()] += weight
		}
	}
	for n := range p.nodes {
		node := &p.nodes[n]
		add(node.free, node.weight)
		add(node.is.register&node.free, 2*node.weight)
	}
	for t := range p.steps {
		step := &p.steps[t]
		for _, n := range [...]nodeID{step.from, step.to} {
			if n != noNode {
				add(step.hint()&p.nodes[n].free, 4*step.weight)
			}
		}
	}
	im.candidates = 0
	for range min(im.settings.Candidates, scored.Len()) {
		best := scored.Lowest()
		for m := scored; m != 0; m &= m - 1 {
			if score[m.Lowest()] > score[best] {
				best = m.Lowest()
			}
		}
		scored &^= 1 << best
		im.candidates |= 1 << best
	}
}

// listOptions gives a node memory, and each candidate that is free there.
func (im *Improver) listOptions(n *node) {
	n.options.Start = int32(len(im.options))
	im.options = append(im.options, inMemory)
	for m := n.free & im.candidates; m != 0; m &= m - 1 {
		im.options = append(im.options, location{m & -m, n.is.inSlot})
		if im.settings.MoveStores && !n.needsSlot {
			im.options = append(im.options, location{m & -m, !n.is.inSlot})
		}
	}
	n.options.End = int32(len(im.options))
}

func (im *Improver) optionsOf(n *node) []location { return im.options[n.options.Start:n.options.End] }

// mergeRatio is how many times colder than its nodes a step must be to keep them apart. Higher makes smaller graphs.
const mergeRatio = 2

// mergeAlike joins the nodes that have the same options, across the steps that are no colder than they are. A change
// of place there would cost no less than at the rim of the group.
func (im *Improver) mergeAlike() {
	p := &im.web
	for t := range p.steps {
		s := &p.steps[t]
		if s.from == noNode || s.to == noNode || s.fixed != 0 || s.kind == cutStep {
			continue
		}
		from, to := &p.nodes[s.from], &p.nodes[s.to]
		alike := (from.free^to.free)&im.candidates == 0 && from.needsSlot == to.needsSlot && from.is.inSlot == to.is.inSlot
		if s.kind == updateStep {
			alike = alike && to.segment == live.Short && from.segment == live.Short
		}
		if alike && mergeRatio*s.weight > max(from.weight, to.weight) {
			a, b := p.leaderOf(s.from), p.leaderOf(s.to)
			p.nodes[max(a, b)].leader = min(a, b)
		}
	}
}

func (p *webProblem) leaderOf(n nodeID) nodeID {
	for p.nodes[n].leader != n {
		p.nodes[n].leader = p.nodes[p.nodes[n].leader].leader
		n = p.nodes[n].leader
	}
	return n
}

// noVertex stands for a node that can only be in memory, and so is not in the graph.
const noVertex graph.Node = -1

// solve builds the web's graph, and moves each node to the option that the solver selects.
func (im *Improver) solve(ctx context.Context) error {
	p, g := &im.web, &im.graph
	if im.settings.Merge {
		im.mergeAlike()
	}
	g.Reset()
	im.options = im.options[:0]
	for n := range nodeID(len(p.nodes)) {
		if err := im.addVertex(n); err != nil {
			return err
		}
	}
	for t := range p.steps {
		im.addStep(&p.steps[t])
		im.meter.Tick(64)
	}
	selection, err := im.solver.Select(ctx, g)
	for n := 0; n < len(p.nodes) && err == nil; n++ {
		node := &p.nodes[n]
		node.was, node.is = node.is, inMemory
		if node.vertex != noVertex {
			node.is = im.optionsOf(node)[selection[node.vertex]]
		}
	}
	return err
}

func (im *Improver) addVertex(n nodeID) (err error) {
	node := &im.web.nodes[n]
	if leader := &im.web.nodes[node.leader]; node.leader != n {
		node.vertex, node.options = leader.vertex, leader.options
		return nil
	}
	im.listOptions(node)
	node.vertex = noVertex
	if node.options.Len() > 1 {
		im.costs = mem.Zeroed(im.costs, node.options.Len())
		node.vertex, err = im.graph.AddVector(im.costs)
	}
	return err
}

// end returns the vertex at one end of a step, or else the one location that it has there.
func (im *Improver) end(s *step, n nodeID) (graph.Node, location) {
	if n == noNode {
		return noVertex, s.other
	}
	return im.web.nodes[n].vertex, inMemory
}

func (im *Improver) addStep(s *step) {
	p, g := &im.web, &im.graph
	from, before := im.end(s, s.from)
	to, after := im.end(s, s.to)
	switch {
	case from == to && (from == noVertex || s.kind == linkStep):
	case from == noVertex:
		for o, at := range im.optionsOf(&p.nodes[s.to]) {
			g.AddCost(to, graph.Option(o), p.price(s, before, at).cost)
		}
	case to == noVertex || to == from:
		for o, at := range im.optionsOf(&p.nodes[s.from]) {
			if to == from {
				after = at
			}
			g.AddCost(from, graph.Option(o), p.price(s, at, after).cost)
		}
	default:
		rows, columns := im.optionsOf(&p.nodes[s.from]), im.optionsOf(&p.nodes[s.to])
		im.costs = im.costs[:0]
		for _, row := range rows {
			for _, column := range columns {
				im.costs = append(im.costs, p.price(s, row, column).cost)
			}
		}
		g.AddMatrixEdge(from, to, g.AddMatrix(len(rows), len(columns), im.costs), 1)
	}
}

// trimPasses bounds the search for unread stores. A web whose loops nest deeper than it allows keeps them.
const trimPasses = 8

// dropUnreadStores clears inSlot wherever nothing goes on to read the slot. Only a guess by RN leaves such a store.
func (im *Improver) dropUnreadStores() {
	p := &im.web
	for n := range p.nodes {
		node := &p.nodes[n]
		node.slotIsRead = node.needsSlot || node.is.register == 0
	}
	for range trimPasses {
		im.meter.Tick(len(p.steps))
		if !p.passSlotReadsBack() {
			for n := range p.nodes {
				p.nodes[n].is.inSlot = p.nodes[n].slotIsRead
			}
			return
		}
	}
}

// passSlotReadsBack takes each read of the slot one pass towards the stores, and reports whether any got further.
func (p *webProblem) passSlotReadsBack() (changed bool) {
	for t := len(p.steps) - 1; t >= 0; t-- {
		s := &p.steps[t]
		isRead := s.readsSlot || s.to == noNode && s.other.inSlot || s.to != noNode && p.nodes[s.to].slotIsRead
		if isRead && s.from != noNode && p.nodes[s.from].is.inSlot && !p.nodes[s.from].slotIsRead {
			p.nodes[s.from].slotIsRead, changed = true, true
		}
	}
	return changed
}
