package onepass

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
		if closed := class &^ w.open; closed != 0 && isFull && header.weight-calls > openTrips*p.blocks[0].weight {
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
