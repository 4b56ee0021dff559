// Package builder turns a plan into live ranges, and the live ranges into a graph.
//
// A live range is a run of segments that keeps one register. Each is a node, with the registers that its class and the
// instructions it meets leave open, and a spill option. Ranges that are live together interfere. Where a value passes
// from one range to another there is a copy, which costs a move unless the two agree, and so an affinity:
//
//	v = load           range 1: any register
//	                   copy 1 -> 2
//	call               range 2: only registers that the call leaves
//	use v@rdi          copy 2 -> rdi, and so a preference of range 2
//
// A block takes over the ranges of its hottest predecessor, so each range is a subtree of one tree of blocks, and the
// graph is chordal. A range is also cut where an instruction would leave it fewer registers than it has earlier
// neighbours. So where pressure fits and registers do not overlap, a colouring exists and simplification finds it in
// one round.
//
// This package is a stage of the allocator, and may change, but for [CostHook], [Costs] and [Refusal].
package builder

import (
	"github.com/regalloc/regalloc/coalesce"
	"github.com/regalloc/regalloc/graph"
	"github.com/regalloc/regalloc/internal/cfg"
	"github.com/regalloc/regalloc/internal/machine"
	"github.com/regalloc/regalloc/internal/mem"
	"github.com/regalloc/regalloc/internal/ssa"
	"github.com/regalloc/regalloc/internal/work"
	"github.com/regalloc/regalloc/ir"
	"github.com/regalloc/regalloc/live"
	"github.com/regalloc/regalloc/split"
	"github.com/regalloc/regalloc/target"
)

// Settings choose among the graphs that a plan can have.
type Settings struct {
	Hook CostHook // or nil
	// CutSurvivors lets a value that lives on step aside from the def that overwrites it. That saves moves, and makes a
	// larger graph.
	CutSurvivors bool
}

// A Builder keeps the memory for building graphs on one machine, and the latest graph with its layout.
type Builder struct {
	graph  graph.Graph
	layout Layout

	machine  *machine.Machine
	fn       *ssa.Func
	ranges   *live.Ranges
	plan     *split.Plan
	meter    *work.Meter
	settings Settings

	webs       []webState
	live       [target.MaxClasses][]graph.Node // by bank
	usable     [target.MaxClasses]machine.Mask // by class
	closed     target.RegSet                   // in the block at hand
	entering   []live.SegmentID                // those that start the block at hand in a register
	neighbours []graph.Node

	block       cfg.BlockID
	weight      machine.Cost
	load, store machine.Cost      // in the block
	move        coalesce.Affinity // in the block
	inst        instruction
	relations   relationTables

	generalPathOnly bool // for the test that addUnconstrained changes nothing
}

// A webState says where a web is at the point being built.
type webState struct {
	node  graph.Node
	since segmentStart
	useState
	mentions uint16 // how many uses of any kind a wide instruction has of it, while that chooses its operands
}

// Build needs a plan, and gives the graph of its live ranges and the layout that says what each node stands for.
// Both last until the next call.
func (b *Builder) Build(fn *ssa.Func, ranges *live.Ranges, plan *split.Plan, settings Settings, meter *work.Meter,
) (*graph.Graph, *Layout) {
	if b.machine == nil {
		b.addDomains(fn.Machine)
	}
	b.fn, b.meter = fn, meter
	b.ranges, b.plan = ranges, plan
	b.settings = settings
	b.reset()
	for block := range cfg.BlockID(len(fn.CFG.Blocks)) {
		b.enter(block)
		for id, end := fn.Starts[block], fn.Starts[block+1]; id < end; id++ {
			meter.Tick(len(b.live[0]) + 4)
			if b.generalPathOnly || !b.addUnconstrained(id) {
				b.addInst(id)
			}
		}
		b.leave()
	}
	for _, e := range fn.CFG.Taken() {
		b.addEdge(e)
	}
	if settings.Hook != nil {
		b.runHook(settings.Hook)
	}
	meter.Tick(len(b.layout.ranges))
	for n := range graph.Node(len(b.layout.ranges)) {
		r := &b.layout.ranges[n]
		b.graph.AddUses(n, int(r.uses))
		b.graph.AddSpillCost(n, r.spillOption())
	}
	return &b.graph, &b.layout
}

// addDomains gives the graph a domain for each class, in order.
func (b *Builder) addDomains(m *machine.Machine) {
	b.machine = m
	for c := range m.Classes {
		b.graph.AddDomain(len(m.Classes[c].Regs))
	}
	var overlap, same [target.MaxClassRegs]graph.Mask
	for c := range m.Classes {
		regs := m.Classes[c].Regs
		for other := range m.Classes {
			if m.Classes[c].Bank != m.Classes[other].Bank {
				continue
			}
			for i, r := range regs {
				overlap[i], same[i] = m.Classes[other].Overlaps[r], m.Classes[other].Bit[r]
			}
			b.graph.SetOverlap(graph.Domain(c), graph.Domain(other), overlap[:len(regs)], same[:len(regs)])
		}
	}
}

func (b *Builder) reset() {
	r, l := b.ranges, &b.layout
	nodes := len(r.Webs.Info) + len(r.WebAt)/8 // a guess, which spares a large function most of its growing
	b.graph.Reset()
	b.graph.Grow(nodes, 6*nodes)
	l.ranges, l.cuts = mem.Emptied(l.ranges, nodes), l.cuts[:0]
	l.operands = mem.Sized(l.operands, len(r.WebAt))
	l.entry, l.exit = mem.Filled(l.entry, int(r.EntryEnd), noRange), mem.Filled(l.exit, len(r.Segments), noRange)
	b.meter.Tick(len(r.Segments))
	b.webs = mem.Filled(b.webs, len(r.Webs.Info), webState{node: noRange})
	b.relations.matrices = b.relations.matrices[:0]
	b.inst.fullBanks = 0
	b.useAllBut(b.plan.ClosedIn(0))
	for bank := range b.machine.Banks {
		b.live[bank] = b.live[bank][:0]
	}
}

// useAllBut lets the ranges that begin from now on take the plan's registers, but for those that overlap closed.
func (b *Builder) useAllBut(closed target.RegSet) {
	b.closed = closed
	for c := range b.machine.Classes {
		class := &b.machine.Classes[c]
		b.usable[c] = class.Among(b.plan.Usable) &^ class.Blocked(closed)
	}
}

func (b *Builder) info(w live.Web) *live.WebInfo { return &b.ranges.Webs.Info[w] }

// beginAnywhere is begin for a range that may take any usable register.
func (b *Builder) beginAnywhere(w live.Web) graph.Node {
	return b.begin(w, b.usable[b.info(w).Class%target.MaxClasses])
}

// overfullBanks bounds the earlier neighbours of a range, in banks' worth. So many cannot all have registers, so
// another round is certain and no missing edge can do harm. More would let the solver choose its spills better.
const overfullBanks = 5

// begin adds a range for w, which interferes with all that are live in its bank.
func (b *Builder) begin(w live.Web, allowed machine.Mask) graph.Node {
	info := b.info(w)
	live := &b.live[info.Bank%target.MaxClasses]
	neighbours := *live
	if most := overfullBanks * len(b.machine.Banks[info.Bank].Regs); len(neighbours) > most {
		neighbours = neighbours[:most]
	}
	if b.inst.fullBanks != 0 {
		neighbours = b.competing(info.Class, allowed, neighbours)
	}
	n := b.graph.AddRegisterNode(graph.Domain(info.Class), allowed, 0, neighbours)
	r := mem.Push(&b.layout.ranges)
	r.web, r.class, r.bank = w, info.Class, info.Bank
	r.firstBlock, r.lastBlock = b.block, b.block
	r.rank = int32(len(*live))
	*live = append(*live, n)
	return n
}

// competing returns those of the ranges that could block a register of allowed.
func (b *Builder) competing(c target.Class, allowed machine.Mask, nodes []graph.Node) []graph.Node {
	b.neighbours = b.neighbours[:0]
	for _, n := range nodes {
		var blocked machine.Mask
		for m := b.graph.Allowed(n); m != 0; m &= m - 1 {
			blocked |= b.machine.Classes[c].Overlaps[b.classOf(n).First(m)]
		}
		if blocked&allowed != 0 {
			b.neighbours = append(b.neighbours, n)
		}
	}
	return b.neighbours
}

func (b *Builder) classOf(n graph.Node) *machine.Class {
	return &b.machine.Classes[b.layout.ranges[n].class]
}

// end takes a range out of those that are live.
func (b *Builder) end(n graph.Node) {
	ranges := b.layout.ranges
	rank, live := ranges[n].rank, &b.live[ranges[n].bank%target.MaxClasses]
	last := (*live)[len(*live)-1]
	(*live)[rank], ranges[last].rank = last, rank
	*live = (*live)[:len(*live)-1]
}

// resume puts a range among those that are live.
func (b *Builder) resume(n graph.Node) {
	r := &b.layout.ranges[n]
	live := &b.live[r.bank%target.MaxClasses]
	r.rank, *live = int32(len(*live)), append(*live, n)
}

// addCopy notes a copy between two ranges, either of which may be none, that runs with that weight. If one were
// spilled, the copy would be a load or a store.
func (b *Builder) addCopy(from, to graph.Node, weight machine.Cost, affinity coalesce.Affinity) {
	if from != noRange {
		b.layout.ranges[from].spillCost += weight*b.machine.Prices.Load + machine.Cost(affinity)
	}
	if to != noRange {
		b.layout.ranges[to].spillCost += weight*b.machine.Prices.Store + machine.Cost(affinity)
	}
	if from != noRange && to != noRange {
		affinity.Between(&b.graph, from, to)
	}
}

// addFixedCopy notes a copy in the block at hand between a range, if there is one, and a fixed place.
func (b *Builder) addFixedCopy(from, to graph.Node, place ir.Place) {
	if n := max(from, to); n != noRange {
		b.addCopy(from, to, b.weight, b.move)
		b.move.Toward(&b.graph, n, b.classOf(n), place)
	}
}
