package onepass

import (
	"math"

	"github.com/regalloc/regalloc/internal/cfg"
)

// Worth is counted in reloads at the frequency of the block at hand.
var (
	patience    float32 = 20   // instructions at which a use is worth half: higher weighs odds more, and distance less
	likely      float32 = 0.9  // the most that a use in another block counts: higher evicts more of this block's values
	copiedWorth float32 = 0.7  // of being copied on an edge: higher keeps more phis out of memory
	storeWorth  float32 = 0.2  // of a first store: higher evicts clean values sooner
	rematWorth  float32 = 0.05 // the least that making a constant again counts: higher keeps more of them in registers
	swapMargin  float32 = 0.05 // by which a displaced value must beat the one that it evicts: lower makes more moves

	openRegret float32 = 0.15 // evictions, at the entry's frequency, that open a callee-saved register: lower saves more
	openCalls  float32 = 1    // calls ahead, likewise, that open one for a value: lower saves more
	openGrowth float32 = 0.1  // more such calls for each that is open, since each is of less use than the last
	voteBias   float32 = 1    // higher keeps more values in registers at a join, and reloads more on its edges

	preloadHeat float32 = 1.5  // uses in a loop, for each entry, that earn a load ahead of it: lower loads more in vain
	idleHeat    float32 = 0.33 // uses in a loop below which a value may be evicted ahead of it: higher makes more room
	idleCalls   float32 = 0.5  // calls in a loop, for each entry, that evict the idle values: lower evicts more
	idleRoom    float32 = 0.1  // units left free for each instruction of a loop: higher evicts more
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
	case v.global != 0 && w.blk.calls > 0 && saved != 0 && v.flags&isConstant == 0:
		return saved.first()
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
		price := openCalls * (1 + float32(openGrowth*float32((w.open&w.units.saved).len())))
		if worth*calls > price*w.p.blocks[0].weight {
			w.open |= closed.first().mask()
			return closed.first()
		}
	}
	if victim, cost := w.cheapest(safe & w.occupied); victim != noUnit && cost+swapMargin < worth {
		return victim
	}
	return noUnit
}

func (w *walker) cheapest(among mask) (victim unit, least float32) {
	victim, least = noUnit, math.MaxFloat32
	for ; among != 0; among = among.rest() {
		if cost := w.evictionCost(among.first()); cost < least {
			victim, least = among.first(), cost
		}
	}
	return victim, least
}

func (w *walker) evictionCost(u unit) float32 {
	cost := w.worth(w.holder(u))
	if w.dirty.has(u) && w.log.spills[w.holders[u]].stores == 0 {
		cost += storeWorth
	}
	return cost
}

// staysInSlot reports whether an operand that may be in memory is better read there than reloaded.
func (w *walker) staysInSlot(v *valueState, next position) bool {
	return v.flags&isConstant == 0 && next >= onlyCold &&
		(!w.liveOut.has(v.global) || w.units.class(v.class)&w.open&^w.occupied == 0)
}

// worth is the chance that keeping v in a register saves a reload. It fades with the distance to the use.
func (w *walker) worth(v *valueState) float32 {
	var worth float32
	if v.next < w.blk.end {
		worth = fade(float32(v.next - w.at))
	} else {
		worth = w.worthBeyond(v)
	}
	if v.flags&isConstant != 0 {
		return float32(worth * rematWorth)
	}
	return worth
}

func fade(distance float32) float32 { return patience / (patience + distance) }

// worthBeyond weighs the next few uses in later blocks, and the last one before, if a loop leads back to it.
func (w *walker) worthBeyond(v *valueState) (worth float32) {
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
	for id, n := v.ahead, 0; id != 0 && n < usesAhead; id, n = p.uses[id].next, n+1 {
		weigh(&p.uses[id], p.blocks[p.uses[id].block].timeBefore-now)
	}
	if u, header := &p.uses[v.behind], &p.blocks[here.loop]; here.loop != 0 && u.block >= here.loop && w.survivesLoop(v) {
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

// heat is the weight of the uses of v in the loop that starts here.
func (w *walker) heat(v *valueState) (heat float32) {
	p := w.p
	w.passUses(v, w.block)
	for id, n := v.ahead, 0; id != 0 && p.uses[id].block <= w.blk.loopEnd && n < usesInLoop; id, n = p.uses[id].next, n+1 {
		heat += p.blocks[p.uses[id].block].weight
	}
	return heat
}

// prepareLoop evicts ahead of a loop what it does not use, if it needs the room, and loads what it does.
func (w *walker) prepareLoop(entering float32) {
	p, header := w.p, w.blk
	after := &p.blocks[header.loopEnd+1]
	calls := float32(after.callsBefore - header.callsBefore)
	var idle mask
	for left := w.occupied; left != 0; left = left.rest() {
		u := left.first()
		if w.heat(w.holder(u)) < idleHeat*entering {
			idle |= u.mask()
		}
		if v := &p.values[w.holders[u]]; v.flags&isPhi != 0 && v.block >= w.block { // the loop may assign it
			w.dirty |= u.mask()
		}
	}
	wanted := w.hotInMemory(float32(preloadHeat*entering) + min(calls, header.weight))
	length := float32(min(after.first-header.first, longLoop))
	room := float32(len(wanted)) + min(length-1, spareUnits+1+float32(idleRoom*length))
	for ; idle != 0; idle = idle.rest() {
		free := w.units.class(w.holder(idle.first()).class) & w.open &^ w.occupied
		if calls > idleCalls*entering || float32(free.len()) < room {
			w.release(idle.first().mask())
		}
	}
	for _, id := range wanted {
		v := &p.values[id]
		class := w.units.class(v.class)
		isFull := (class & w.open &^ w.occupied).len() <= spareUnits
		if closed := class &^ w.open; closed != 0 && isFull && header.weight-calls > 2*p.blocks[0].weight {
			w.open |= closed.first().mask()
		}
		if free := class & w.open &^ w.occupied; free.len() > spareUnits {
			w.hold(id, free.last(), v.flags&isPhi != 0 && v.block >= w.block)
		}
	}
}

// hotInMemory returns some values that are in no register as a loop starts, and have more heat there than least.
func (w *walker) hotInMemory(least float32) []valueID {
	w.candidates = w.live.appendLive(w.candidates[:0], w.p, w.block, w.everything)
	w.budget.Spend(len(w.candidates) / 4)
	hot := w.candidates[:0]
	for _, id := range w.candidates {
		if v := &w.values[id]; v.unit == noUnit && len(hot) < maxPreloads && w.heat(v) > least {
			hot = append(hot, id)
		}
	}
	return hot
}
