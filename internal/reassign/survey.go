package reassign

import (
	"github.com/regalloc/regalloc/builder"
	"github.com/regalloc/regalloc/coalesce"
	"github.com/regalloc/regalloc/internal/cfg"
	"github.com/regalloc/regalloc/internal/constraint"
	"github.com/regalloc/regalloc/internal/machine"
	"github.com/regalloc/regalloc/internal/mem"
	"github.com/regalloc/regalloc/internal/ssa"
	"github.com/regalloc/regalloc/ir"
	"github.com/regalloc/regalloc/live"
	"github.com/regalloc/regalloc/target"
)

// A point is a moment at which a register holds one value. A block has one at its entry, and three for each
// instruction: as it reads, as it writes, and once the copies after it are made.
type point int32

const (
	reading point = 1 + iota
	writing
	settled
)

func pointOf(b cfg.BlockID, id ssa.InstID) point { return point(b) + point(id)*settled }

// An occupancy says which registers are taken at each point.
type occupancy struct {
	taken     []units // by point
	clobbers  []clobber
	edgeEdits []int32       // by edge: how many webs have an edit on it
	usable    target.RegSet // those that cost no further save
	current   []units       // by web: its register at the point being surveyed
	cuts      []builder.Cut // those still ahead
}

// A clobber is an instruction that destroys registers, or the references in them.
type clobber struct {
	at   point
	inst ir.Inst
}

// survey goes through the assignment, and finds the occupancy and what each web has at stake.
func (im *Improver) survey() {
	fn, o := im.fn, &im.occupancy
	blocks := cfg.BlockID(len(fn.CFG.Blocks))
	o.taken = mem.Sized(o.taken, int(pointOf(blocks, fn.Starts[blocks])))
	o.clobbers, o.cuts = o.clobbers[:0], im.places.Cuts
	o.edgeEdits = mem.Zeroed(o.edgeEdits, len(fn.CFG.Edges))
	o.current = mem.Sized(o.current, len(im.ranges.Webs.Info))
	im.stakes = mem.Zeroed(im.stakes, len(im.ranges.Webs.Info))
	var written units
	for b := range blocks {
		written |= im.surveyBlock(b)
		im.takeClosed(b)
		for _, e := range fn.CFG.Out(b) {
			im.surveyEdge(e)
		}
	}
	paid := fn.Written
	for r := range im.plan.Usable.All() {
		if im.units.of[r]&written != 0 {
			paid.Add(r)
		}
	}
	o.usable = fn.Machine.UsableWith(fn.Machine.SavedBy(paid))
}

// surveyBlock returns the registers that the block takes.
func (im *Improver) surveyBlock(b cfg.BlockID) (all units) {
	r, o, stakes := im.ranges, &im.occupancy, im.stakes
	var occupied units
	for id := r.Blocks[b].Entry; id < r.Blocks[b].EntryEnd; id++ {
		w, register := r.Segments[id].Web, im.units.at(im.places.Entry[id])
		o.current[w] = register
		occupied |= register
		stakes[w].segments++
	}
	o.taken[pointOf(b, im.fn.Starts[b])], all = occupied, occupied
	weight, move := im.fn.CFG.Blocks[b].Weight, machine.Cost(coalesce.InBlock(im.fn, b))
	store := weight * im.fn.Machine.Prices.Store
	for id := im.fn.Starts[b]; id < im.fn.Starts[b+1]; id++ {
		in, at := &im.plan.Insts[id], pointOf(b, id)
		im.meter.Tick(4 * int(in.Uses+1))
		var vacated, kept, read, written, ending units
		for ; len(o.cuts) > 0 && o.cuts[0].Inst == id; o.cuts = o.cuts[1:] {
			w, to := o.cuts[0].Web, im.units.at(o.cuts[0].To)
			stakes[w].cost += move * machine.Cost(mem.Bit(to != o.current[w]))
			vacated, kept = vacated|o.current[w], kept|to
			o.current[w] = to
		}
		for k := in.FirstUse(); k < in.End(); k++ {
			w, place := r.WebAt[k], im.units.at(im.places.Operands[k].At)
			rule, from := &im.plan.Rules[k], o.current[w]
			read |= place
			if rule.Marks&constraint.Late != 0 {
				written |= place
			}
			if rule.Role == constraint.Cold {
				ending |= place & -units(mem.Bit(im.plan.After[k] != live.Continues))
				continue
			}
			if im.plan.After[k] == live.Continues {
				continue
			}
			to := im.units.at(im.places.Operands[k].After)
			if from == 0 {
				stakes[w].cost += im.memoryStake(weight * r.Webs.Info[w].Restore())
			} else if moves := ((place | to) &^ from).Len(); moves > 0 {
				unavoidable := mem.Bit(to != 0 && to != place)
				if im.settings.MoveStores || r.Webs.Info[w].Flags&ssa.Remat != 0 {
					unavoidable = 0
				}
				stakes[w].cost += move * machine.Cost(moves-unavoidable)
			}
			stakes[w].segments++
			vacated, kept = vacated|from, kept|to
			o.current[w] = to
		}
		occupied = occupied&^vacated | kept
		read, written = read|occupied, written|occupied
		occupied &^= ending
		for k := in.First; k < in.FirstUse(); k++ {
			w, places := r.WebAt[k], im.places.Operands[k]
			place, to := im.units.at(places.At), im.units.at(places.After)
			written |= place
			if im.plan.Rules[k].Marks&constraint.Early != 0 {
				read |= place
			}
			stakes[w].cost += im.memoryStake(im.defStake(k, weight, store)) + move*machine.Cost(mem.Bit(to != 0 && to != place))
			stakes[w].segments++
			occupied |= to
			o.current[w] = to
		}
		o.taken[at+reading], o.taken[at+writing], o.taken[at+settled] = read, written, occupied
		all |= read | written | occupied
		if in.Flags&(constraint.Constrained|constraint.IsCopy) == constraint.Constrained &&
			(in.Flags&constraint.Safepoint != 0 || im.fn.Source.HasClobbers(in.Source)) {
			o.clobbers = append(o.clobbers, clobber{at + writing, in.Source})
		}
	}
	return all
}

// takeClosed keeps webs out of the registers that would bring a save into the block.
func (im *Improver) takeClosed(b cfg.BlockID) {
	var closed units
	for r := range im.plan.ClosedIn(b).All() {
		closed |= im.units.of[r]
	}
	for at, end := pointOf(b, im.fn.Starts[b]), pointOf(b+1, im.fn.Starts[b+1]); closed != 0 && at < end; at++ {
		im.occupancy.taken[at] |= closed
	}
}

// defStake returns what a def costs that could be dropped, or whose store could be.
func (im *Improver) defStake(k int32, weight, store machine.Cost) machine.Cost {
	info := &im.ranges.Webs.Info[im.ranges.WebAt[k]]
	switch {
	case info.Flags&ssa.Remat != 0:
		return weight * info.Restore() * machine.Cost(mem.Bit(im.places.Operands[k].After != ir.Nowhere))
	case im.places.InSlot[im.plan.After[k]]:
		return store
	default:
		return 0
	}
}

func (im *Improver) surveyEdge(e cfg.EdgeID) {
	r, places := im.ranges, im.places
	links := r.On(e)
	im.meter.Tick(len(links))
	for k := range links {
		link := &links[k]
		if !im.places.HasEdit(link) {
			continue
		}
		im.occupancy.edgeEdits[e]++
		cost := machine.Cost(coalesce.OnEdge(im.fn, e))
		if places.Exit[link.From] == ir.Nowhere {
			cost = im.memoryStake(im.fn.EdgeCost(e, r.WebOf(link.From).Restore()))
		} else if places.Entry[link.To] == ir.Nowhere || places.Entry[link.To] == places.Exit[link.From] {
			cost = im.memoryStake(im.fn.EdgeCost(e, im.fn.Machine.Prices.Store))
		}
		im.stakes[r.Segments[link.To].Web].cost += cost
		if link.Copy {
			im.stakes[r.Segments[link.From].Web].cost += cost
		}
	}
}

// An event is where a web enters a block, or an instruction touches or cuts it.
type event struct {
	block   cfg.BlockID
	segment live.SegmentID // at an entry, and otherwise live.Dead
	inst    ssa.InstID
	cut     int32 // an index into the assignment's cuts, or noCut
	next    int32
}

const noCut = -1

// eventLists has the events of each chosen web, in order.
type eventLists struct {
	all   []event
	first []int32 // by web: 0 if it was not chosen, and endOfEvents if its list is empty
}

const endOfEvents = 1

func (l *eventLists) add(w live.Web, e event) {
	e.next = l.first[w]
	l.first[w], l.all = int32(len(l.all)), append(l.all, e)
}

func (im *Improver) listEvents() {
	if len(im.chosen) == 0 {
		return
	}
	r, l, cuts := im.ranges, &im.events, im.places.Cuts
	l.all, l.first = append(l.all[:0], event{}, event{}), mem.Zeroed(l.first, len(r.Webs.Info))
	for _, w := range im.chosen {
		l.first[w] = endOfEvents
	}
	for b := cfg.BlockID(len(r.Blocks) - 1); b >= 0; b-- {
		for id := im.fn.Starts[b+1] - 1; id >= im.fn.Starts[b]; id-- {
			in := &im.plan.Insts[id]
			for _, w := range r.WebAt[in.First:in.End()] {
				if head := l.first[w]; head != 0 && (head == endOfEvents || l.all[head].inst != id) {
					l.add(w, event{block: b, inst: id, cut: noCut})
				}
			}
			for ; len(cuts) > 0 && cuts[len(cuts)-1].Inst == id; cuts = cuts[:len(cuts)-1] {
				if w := cuts[len(cuts)-1].Web; l.first[w] != 0 {
					l.add(w, event{block: b, inst: id, cut: int32(len(cuts) - 1)})
				}
			}
		}
		for id := r.Blocks[b].Entry; id < r.Blocks[b].EntryEnd; id++ {
			if w := r.Segments[id].Web; l.first[w] != 0 {
				l.add(w, event{block: b, segment: id, inst: ssa.AtEntry, cut: noCut})
			}
		}
		im.meter.Tick(int(im.fn.Starts[b+1]-im.fn.Starts[b]) + int(r.Blocks[b].EntryEnd-r.Blocks[b].Entry))
	}
}

// memoryDoubt says that one part in so many of a load or a store is at stake, where splitting has placed them by
// minimum cuts already. Lower solves more webs again, mostly in vain.
const memoryDoubt = 64

func (im *Improver) memoryStake(cost machine.Cost) machine.Cost {
	if im.settings.MoveStores {
		return cost
	}
	return cost / memoryDoubt
}
