package isa

// layOut leaves out the blocks that ended up empty, and closes each of the others with the jump that it needs.
// The order stays wazero's.
func (a *adapter) layOut() {
	a.findStandIns()
	m := a.m
	m.orderedSSABlockLabelPos = m.orderedSSABlockLabelPos[:0]
	var previous *block
	for k := range a.blocks {
		b := &a.blocks[k]
		if b.standIn != blockIndex(k) {
			continue
		}
		if previous != nil {
			a.closeBlock(previous, blockIndex(k))
			previous.pos.end.next = b.pos.begin
		}
		m.orderedSSABlockLabelPos = append(m.orderedSSABlockLabelPos, b.pos)
		previous = b
	}
	a.closeBlock(previous, noBlock)
	previous.pos.end.next = nil
}

// findStandIns finds for each empty block the first one with code that it leads to. Loop heads stay, so that ends.
func (a *adapter) findStandIns() {
	for k := len(a.blocks) - 1; k > 0; k-- {
		if b := &a.blocks[k]; !b.isLoopHead && !b.hasCode && a.isEmpty(b) {
			b.standIn = a.blocks[b.next].standIn
		}
	}
}

// standIn returns the block that a jump to b goes to. It takes a second step where b was sent to an earlier detour.
func (a *adapter) standIn(b blockIndex) blockIndex { return a.blocks[a.blocks[b].standIn].standIn }

func (a *adapter) isEmpty(b *block) bool {
	i := b.pos.begin.next
	for i != b.pos.end && a.roleOf(i) == roleSource {
		i = i.next
	}
	return i == b.pos.end
}

func (a *adapter) labelOf(b blockIndex) label { return ssaBlockLabel(a.blocks[b].pos.sb) }

// closeBlock points the jumps of b at their stand-ins. The block that follows needs none.
func (a *adapter) closeBlock(b *block, following blockIndex) {
	for k, l := range b.table {
		b.table[k] = uint32(a.labelOf(a.standIn(a.blockAt[l])))
	}
	if b.next == noBlock {
		return
	}
	next := a.standIn(b.next)
	for i := b.branch; i != nil && a.roleOf(i) == roleBranch; i = i.next {
		if a.isLocal(i.destinationLabel()) {
			continue
		}
		taken := a.standIn(a.blockAt[i.destinationLabel()])
		if taken == following && i == b.branch && a.roleOf(i.next) != roleBranch {
			i.invert()
			taken, next = next, taken
		}
		i.setDestinationLabel(a.labelOf(taken))
	}
	if next != following {
		a.m.emitJump(a.labelOf(next))
		a.m.flushBefore(b.pos.end)
	}
}
