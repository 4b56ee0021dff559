package arm64

// extendBranch is called for a conditional branch that has over 1 MiB to go, and makes it skip a jump that goes there.
// wazero's way puts the jump behind the block. That needs a block to follow, and the branch to be near the end of its
// own, which a check is not. It also forgets that a branch tests all 64 bits of a register.
func (m *machine) extendBranch(branch *instruction, block *labelPosition, following label) {
	if m.adapter.session.IsStock() {
		m.insertConditionalJumpTrampoline(branch, block, following)
		return
	}
	m.pendingInstructions = m.pendingInstructions[:0]
	m.emitJump(branch.destinationLabel())
	branch.invert()
	branch.setDestinationLabel(m.insertBrTargetLabel())
	m.flushBefore(branch.next)
}
