package onepass

import (
	"math"

	"github.com/regalloc/regalloc/internal/cfg"
)

// Worth is counted in reloads at the frequency of the block at hand.
const (
	patience    = 20   // instructions at which a use is worth half: higher weighs the odds more, and distance less
	likely      = 0.9  // the most that a use in another block counts: higher evicts more of this block's values
	copiedWorth = 0.7  // of being copied on an edge: higher keeps more phis out of memory
	storeWorth  = 0.2  // of a first store: higher evicts clean values sooner
	rematWorth  = 0.05 // of making a constant again: higher keeps more of them in registers
)

// Opening a callee-saved register costs a store and a load at the entry's frequency. Lower opens more.
const (
	openRegret = 0.15 // the worth of the evictions so far that opens one
	openCalls  = 1.4  // the calls ahead that open one for a value that must outlast a call
	openTrips  = 2    // the trips of a loop that open one for a value that it uses
)

// Heat is counted in uses inside a loop for each entry to it.
const (
	preloadHeat = 2.5  // that earns a load ahead of the loop: lower loads more in vain
	idleHeat    = 0.25 // below which a value may be evicted ahead of the loop: higher makes more room
	idleCalls   = 0.5  // the calls in a loop at which the idle values go even if there is room: lower evicts more
	idleRoom    = 0.05 // units left free for each instruction of a loop: higher evicts more
)

const (
	callLength     = 8  // instructions that a call counts as: higher makes uses beyond it seem further
	callsThatCount = 3  // in one block: higher opens more callee-saved registers for long blocks
	usesAhead      = 3  // in later blocks that are weighed: higher is slower and sees more
	usesInLoop     = 8  // likewise, for a loop's heat
	maxPreloads    = 24 // candidates at a loop's header: higher is slower
	longLoop       = 64 // instructions past which a loop asks for no more room
	spareUnits     = 1  // that preloads leave for temporaries: lower evicts more inside the loop
)

// choose returns a unit for v among those allowed: one that is not busy, or else the cheapest to evict or to open.
func (w *walker) choose(v *valueState, allowed, busy mask) unit {
	if free := allowed & w.open &^ busy; free != 0 {
		return w.chooseFree(v, free)
	}
	victim, cost := w.cheapest(allowed & busy)
	closed, regret := allowed&^w.open&^busy, &w.regret[v.class]
	if victim != noUnit {
		*regret += float32(cost * w.blk.weight)
	}
	if closed == 0 || victim != noUnit && *regret <= openRegret*w.p.blocks[0].weight {
		return victim
	}
	w.open, *regret = w.open|closed.first().mask(), 0
	return closed.first()
}

func (w *walker) chooseFree(v *valueState, free mask) unit {
	saved, hint := free&w.units.saved, v.hint
	if v.heir != 0 && w.values[v.heir].hint != noUnit {
		hint = w.values[v.heir].hint
	}
	switch {
	case free.has(hint):
		return hint
	case free == saved:
		return saved.first()
	case v.global != 0:
		return (free &^ saved).last() // away from the arguments of calls
	default:
		return (free &^ saved).first()
	}
}

// chooseShelter returns a unit among the safe ones for a displaced value of some worth, or noUnit if none would pay.
func (w *walker) chooseShelter(safe mask, worth float32) unit {
	if free := safe & w.open &^ w.occupied; free != 0 {
		return free.first()
	}
	if closed := safe &^ w.open; closed != 0 {
		calls := float32(w.p.blocks[len(w.p.blocks)-1].callsBefore - w.blk.callsBefore)
		if worth*calls > openCalls*w.p.blocks[0].weight {
			w.open |= closed.first().mask()
			return closed.first()
		}
	}
	if victim, cost := w.cheapest(safe & w.occupied); victim != noUnit && cost < worth {
		return victim
	}
	return noUnit
}

func (w *walker) cheapest(among mask) (victim unit, least float32) {
	victim, least = noUnit, unbounded
	for ; among != 0; among = among.rest() {
		if cost := w.evictionCost(among.first(), least); cost < least {
			victim, least = among.first(), cost
		}
	}
	return victim, least
}

// evictionCost is the worth of the value in u, and of its store. It may stop counting at enough.
func (w *walker) evictionCost(u unit, enough float32) (cost float32) {
	if w.dirty.has(u) && w.log.spills[w.holders[u]].stores == 0 {
		cost = storeWorth
	}
	return cost + w.worth(w.holder(u), enough-cost)
}

// staysInSlot reports whether an operand that may be in memory is better read there than reloaded.
func (w *walker) staysInSlot(v *valueState, next position) bool {
	return v.flags&isConstant == 0 && next >= onlyCold &&
		(!w.liveOut.has(v.global) || w.units.class(v.class)&w.open&^w.occupied == 0)
}

// worth is the chance that keeping v in a register saves a reload. It fades with the distance to the use.
func (w *walker) worth(v *valueState, enough float32) float32 {
	scale := float32(1)
	if v.flags&isConstant != 0 {
		scale, enough = rematWorth, unbounded
	}
	if v.next < w.blk.end {
		return float32(scale * fade(float32(v.next-w.at)))
	}
	return float32(scale * w.worthBeyond(v, enough))
}

const unbounded = math.MaxFloat32

func fade(distance float32) float32 { return patience / (patience + distance) }

// worthBeyond weighs the next few uses in later blocks, and the last one before, if a loop leads back to it.
func (w *walker) worthBeyond(v *valueState, enough float32) (worth float32) {
	p, here := w.p, w.blk
	left, now := float32(here.end-w.at), p.blocks[w.block+1].timeBefore
	if v.next == here.end {
		worth = float32(copiedWorth * fade(left))
	}
	weigh := func(u *use, timeBetween int64) {
		there := &p.blocks[u.block]
		distance := left + float32(timeBetween)/max(here.weight, there.weight) + float32(u.at-there.first)
		worth += float32((1 - worth) * min(there.weight/here.weight, likely) * fade(distance))
	}
	w.passUses(v, w.block+1)
	for id, n := v.ahead, 0; id != 0 && n < usesAhead && worth <= enough; id, n = p.uses[id].next, n+1 {
		weigh(&p.uses[id], p.blocks[p.uses[id].block].timeBefore-now)
	}
	if u := &p.uses[v.behind]; worth <= enough && here.loop != 0 && u.block >= here.loop && w.survivesLoop(v) {
		header := &p.blocks[here.loop]
		weigh(u, p.blocks[header.loopEnd+1].timeBefore-now+p.blocks[u.block].timeBefore-header.timeBefore)
	}
	return worth
}

// survivesLoop reports whether v can come round the innermost loop.
func (w *walker) survivesLoop(v *valueState) bool {
	return v.flags&isPhi != 0 || w.p.values[w.p.globals[v.global]].block < w.blk.loop
}

// passUses moves v.ahead to its first use from block b on.
func (w *walker) passUses(v *valueState, b cfg.BlockID) {
	for v.ahead != 0 && w.p.uses[v.ahead].block < b {
		v.behind, v.ahead = v.ahead, w.p.uses[v.ahead].next
	}
}
