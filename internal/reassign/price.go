package reassign

import (
	"github.com/regalloc/regalloc/graph"
	"github.com/regalloc/regalloc/internal/cfg"
	"github.com/regalloc/regalloc/internal/machine"
	"github.com/regalloc/regalloc/internal/mem"
	"github.com/regalloc/regalloc/internal/ssa"
	"github.com/regalloc/regalloc/ir"
	"github.com/regalloc/regalloc/live"
)

// A location is an option: a register or none, and whether the web's slot holds it too. The zero value stands before
// a def and after a last use.
type location struct {
	register units
	inSlot   bool
}

var inMemory = location{inSlot: true}

// A webProblem is one web, taken apart.
type webProblem struct {
	web          live.Web
	info         *live.WebInfo
	alwaysInSlot bool
	prices       *machine.Prices
	nodes        []node
	steps        []step
	colds        []coldUse
	nodeOf       []segmentNodes // by segment of this web
	open         nodeID         // that the latest event began
}

type nodeID int32

const noNode nodeID = -1

// A node is a segment, or a part of one between cuts.
type node struct {
	is, was    location
	free       units
	weight     machine.Cost
	start, end point
	block      cfg.BlockID
	segment    live.SegmentID
	operand    int32  // that it follows, or noOperand
	cut        int32  // that it follows, or noCut
	leader     nodeID // of those that it is merged with; an earlier one, or itself
	vertex     graph.Node
	options    ir.Span
	needsSlot  bool
	mustSpill  bool
	slotIsRead bool
}

const noOperand = -1

type segmentNodes struct{ first, last nodeID }

type coldUse struct {
	operand int32
	node    nodeID
}

type stepKind uint8

const (
	linkStep   stepKind = iota // along an edge
	copyInStep                 // along an edge, from another web
	copyOutStep
	cutStep
	useStep
	defStep
	updateStep // a use and the def that is tied to it
)

// A step leads from one node to the next. Where it has only one, other stands for the missing end.
type step struct {
	kind     stepKind
	from, to nodeID
	other    location

	weight, move machine.Cost
	jump         machine.Cost // what the first edit on its edge costs more
	hoisted      machine.Cost // the same for a move, which may go before the branch instead
	restore      machine.Cost // the price of bringing its source back from memory
	link         *live.Link

	inst    ssa.InstID
	at      point
	fixed   units // the registers of the operands that stay where they are
	late    units // those of them that are also taken as the instruction writes
	onStack int32 // how many more are fixed on the stack
	// The other operands share one place.
	floats    bool
	accepted  units
	current   units
	mayBeSlot bool
	readsSlot bool
	early     bool
	arrives   bool // it is a def of the first instruction, which is free in its slot
}

// hint returns the registers that would save the step a move.
func (s *step) hint() units { return s.fixed | s.other.register }

// A priced is what a step costs, and the register of its floating operands, or none if they are in the slot.
type priced struct {
	cost     graph.Cost
	register units
}

var impossible = priced{cost: graph.Inf}

// cost prices the web where its nodes now are.
func (p *webProblem) cost() (total graph.Cost) {
	for t := range p.steps {
		total = total.Plus(p.priceNow(&p.steps[t]).cost)
	}
	return total
}

func (p *webProblem) priceNow(s *step) priced {
	from, to := s.other, s.other
	if s.from != noNode {
		from = p.nodes[s.from].is
	}
	if s.to != noNode {
		to = p.nodes[s.to].is
	}
	return p.price(s, from, to)
}

func (p *webProblem) price(s *step, from, to location) priced {
	switch s.kind {
	case cutStep:
		if from.inSlot != to.inSlot || (from.register == 0) != (to.register == 0) {
			return impossible
		}
		return priced{cost: p.spread(s, from, to.register)}
	case useStep:
		return p.priceUse(s, from, to)
	case defStep:
		return p.priceDef(s, to)
	case updateStep:
		return p.priceUpdate(s, from, to)
	default:
		return priced{cost: p.priceEdge(s, from, to)}
	}
}

// spread prices the copies that bring a value into some registers.
func (p *webProblem) spread(s *step, from location, registers units) graph.Cost {
	copies := graph.Cost((registers &^ from.register).Len())
	if from.register != 0 || copies == 0 {
		return copies * s.move
	}
	return s.weight*s.restore + (copies-1)*s.move
}

func (p *webProblem) store(s *step, needed bool) graph.Cost {
	return s.weight * p.prices.Store * graph.Cost(mem.Bit(needed))
}

func (p *webProblem) priceEdge(s *step, from, to location) graph.Cost {
	cost := p.spread(s, from, to.register)
	if s.kind == linkStep {
		cost += p.store(s, to.inSlot && !from.inSlot)
	} else if to.inSlot {
		cost += p.store(s, true)
		if from.register == 0 {
			cost += s.weight * s.restore
		}
	}
	if cost == s.move {
		cost += s.hoisted
	} else if cost > 0 {
		cost += s.jump
	}
	return cost
}

// pick returns the first of some registers that the floating operands accept: one that saves a move, the one that they
// have, or any.
func (s *step) pick(first, second units) units {
	for _, registers := range [...]units{first, second, s.current, s.accepted} {
		registers &= s.accepted
		if registers != 0 {
			return registers & -registers
		}
	}
	return 0
}

// memoryOperand is the price of reading a slot in place. It takes the time of a reload, and fewer bytes.
func (s *step) memoryOperand() graph.Cost { return s.weight*s.restore - 1 }

func (p *webProblem) priceUse(s *step, from, to location) priced {
	wanted := s.fixed | to.register
	result := priced{cost: p.store(s, !from.inSlot && (to.inSlot || s.readsSlot))}
	if from.register == 0 {
		result.cost += graph.Cost(s.onStack) * s.weight * s.restore
	}
	switch {
	case !s.floats:
	case s.mayBeSlot && from.register|wanted == 0:
		result.cost += s.memoryOperand()
	case s.accepted == 0:
		return impossible
	default:
		result.register = s.pick(from.register, wanted)
	}
	result.cost += p.spread(s, from, wanted|result.register)
	return result
}

func (p *webProblem) priceDef(s *step, to location) priced {
	var result priced
	if p.info.Flags&ssa.Remat != 0 {
		if to.register == 0 {
			return result
		}
		result.cost, to.inSlot = s.weight*s.restore-1, false // at equal cost the def wins, since it is no edit
	}
	at := location{register: s.fixed, inSlot: s.readsSlot}
	switch {
	case !s.floats:
	case s.mayBeSlot && to == inMemory:
		return priced{cost: p.store(s, !s.arrives) - 1}
	case s.accepted == 0:
		return impossible
	default:
		result.register = s.pick(to.register, 0)
		at.register = result.register
	}
	result.cost += p.spread(s, at, to.register) + p.store(s, to.inSlot && !at.inSlot)
	return result
}

func (p *webProblem) priceUpdate(s *step, from, to location) priced {
	if s.mayBeSlot && from == inMemory && to == inMemory {
		return priced{cost: s.memoryOperand() + p.store(s, true)}
	}
	if s.accepted == 0 {
		return impossible
	}
	at := location{register: s.pick(from.register, to.register)}
	return priced{p.spread(s, from, at.register) + p.spread(s, at, to.register) + p.store(s, to.inSlot), at.register}
}
