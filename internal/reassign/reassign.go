// Package reassign improves an assignment by solving its costliest webs again, one at a time.
//
// Splitting settles where a value is in a register before any move is known, and the graph settles the moves once the
// loads are fixed. Here both are open at once. A web is taken out, which leaves some registers free along each of its
// segments. It becomes a PBQP problem with a node for each segment, whose options are memory and each free register,
// with the slot up to date or not. Each operand and link is an edge that prices what it takes to get from one option
// to the next: a move, a load, a store, a remat, a memory operand, a block on a critical edge.
//
//	k = const            rbx        memory     the def is dropped,
//	call                 rbx        memory
//	call k@rdi           move       remat      and the remat takes the place of the move
//
// Such a graph follows the control flow, so it is nearly series-parallel, and R1 and R2 solve it exactly. The answer is
// kept if it costs less than what the web had.
package reassign

import (
	"cmp"
	"context"
	"slices"

	"github.com/regalloc/regalloc/builder"
	"github.com/regalloc/regalloc/graph"
	"github.com/regalloc/regalloc/internal/machine"
	"github.com/regalloc/regalloc/internal/ssa"
	"github.com/regalloc/regalloc/internal/work"
	"github.com/regalloc/regalloc/live"
	"github.com/regalloc/regalloc/pbqp"
	"github.com/regalloc/regalloc/split"
)

// Settings say how hard to work.
type Settings struct {
	Budget     int  // in segments solved, for each 16 instructions
	Passes     int  // over the webs, at most
	Candidates int  // how many registers a web may choose from
	Merge      bool // give one node to neighbouring segments that are alike, which is quicker and can miss a gain
	MoveStores bool // let a segment in a register change whether its slot holds it, which doubles the options
	// MinStake is what the edits of a web must cost, for each of its segments, for it to be solved again. It is in 16ths
	// of a move at the average instruction.
	MinStake int
	// MinTotalStake is what the edits of those webs must cost together, for each instruction, for any to be solved again.
	// It is in 1024ths of such a move.
	MinTotalStake int
}

// Gains counts what one call did.
type Gains struct {
	Solved, Improved int // webs
	ToMemory         int // segments that had a register, and for which the solver chose memory
}

// An Improver keeps its memory between functions.
type Improver struct {
	fn       *ssa.Func
	ranges   *live.Ranges
	plan     *split.Plan
	places   *builder.Assignment
	meter    *work.Meter
	settings Settings
	gains    Gains

	units      unitMap
	occupancy  occupancy
	stakes     []stake    // by web
	chosen     []live.Web // in the order in which they are solved
	events     eventLists
	web        webProblem
	graph      graph.Graph
	solver     pbqp.Solver
	options    []location
	costs      []graph.Cost
	candidates units

	looksLeft int64 // that this pass may still take at points and links
}

// A stake is what there is to gain from a web, and what it takes to try.
type stake struct {
	cost     machine.Cost
	segments int32
}

// looksPerPoint bounds how often the average point or link is looked at, since any number of webs may pass it in
// memory. More would solve the last few webs of a function with very many live at once.
const looksPerPoint = 64

// smallFunc is how many instructions' worth of budget every function gets, so that small ones finish.
const smallFunc = 64

// Improve needs an assignment with the plan that it came from, and changes it only for the cheaper.
func (im *Improver) Improve(ctx context.Context, fn *ssa.Func, ranges *live.Ranges, plan *split.Plan,
	places *builder.Assignment, settings Settings, meter *work.Meter,
) (Gains, error) {
	im.fn, im.ranges = fn, ranges
	im.plan, im.places = plan, places
	im.settings, im.meter = settings, meter
	im.gains = Gains{}
	im.units.prepare(fn.Machine)
	budget := settings.Budget * (len(fn.Insts) + smallFunc) / 16
	for pass, improved := 0, -1; pass < settings.Passes && improved < im.gains.Improved; pass++ {
		improved = im.gains.Improved
		im.survey()
		budget = im.choose(budget)
		im.listEvents()
		im.looksLeft = looksPerPoint * int64(len(im.occupancy.taken)+len(ranges.Links))
		for _, w := range im.chosen {
			if im.looksLeft < 0 {
				break
			}
			if err := im.solveAgain(ctx, w); err != nil {
				return im.gains, err
			}
		}
	}
	return im.gains, nil
}

// choose lists the webs with the most at stake for their size, and returns what they leave of the budget.
func (im *Improver) choose(budget int) (left int) {
	meanMove := im.fn.MeanWeight * im.fn.Machine.Prices.Move
	minStake := meanMove * machine.Cost(im.settings.MinStake) / 16
	chosen, stakes := im.chosen[:0], im.stakes
	var total machine.Cost
	for w := range live.Web(len(stakes)) {
		if s := &stakes[w]; s.cost > minStake*machine.Cost(s.segments) && im.canMove(w) {
			total = total.Plus(s.cost)
			s.cost /= machine.Cost(s.segments)
			chosen = append(chosen, w)
		}
	}
	if total/machine.Cost(len(im.fn.Insts)+1) < meanMove*machine.Cost(im.settings.MinTotalStake)/1024 {
		chosen = chosen[:0]
	}
	slices.SortFunc(chosen, func(a, b live.Web) int {
		return cmp.Or(cmp.Compare(stakes[b].cost, stakes[a].cost), int(a-b))
	})
	im.chosen = chosen[:0]
	for _, w := range chosen {
		if int(stakes[w].segments) <= budget {
			budget -= int(stakes[w].segments)
			im.chosen = append(im.chosen, w)
		}
	}
	return budget
}

func (im *Improver) canMove(w live.Web) bool {
	info := &im.ranges.Webs.Info[w]
	return w != live.NoWeb && info.Flags&(ssa.InMemory|ssa.Delivered) == 0 && im.units.classes[info.Class].all != 0
}

func (im *Improver) solveAgain(ctx context.Context, w live.Web) error {
	p := &im.web
	if !im.describe(w) {
		return nil
	}
	im.gains.Solved++
	im.occupy(false)
	im.findFreeRegisters()
	before := p.cost()
	im.chooseCandidates()
	if err := im.solve(ctx); err != nil {
		return err
	}
	if im.settings.MoveStores {
		im.dropUnreadStores()
	}
	if p.cost() < before {
		im.gains.Improved++
		im.apply()
	} else {
		for n := range p.nodes {
			p.nodes[n].is = p.nodes[n].was
		}
	}
	im.occupy(true)
	return nil
}
