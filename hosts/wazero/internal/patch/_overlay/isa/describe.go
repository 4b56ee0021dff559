package isa

import (
	"slices"

	"github.com/regalloc/regalloc/ir"
	"github.com/tetratelabs/wazero/internal/engine/wazevo/backend"
)

// A role is what an instruction means to the adapter.
type role uint8

const (
	rolePlain    role = iota
	roleNothing       // no code, and nothing that the allocator needs to know
	roleSource        // says which wasm instruction follows
	roleCopy          // of a whole value
	roleForget        // says that a register holds nothing of interest
	roleConstant      // can be run again anywhere
	roleCompare       // writes the flags and no register
	roleCall
	roleLabel // inside a block
	roleBranch
	roleJump
	roleTable // a jump through a table
	roleTrap
	roleReturn
	roleTailCall
)

// describe builds a.f.
func (a *adapter) describe() {
	a.findBlocks()
	for k := range a.blocks {
		b, index := &a.blocks[k], blockIndex(k)
		if b.isDetour {
			continue
		}
		a.f.Start(b.described)
		if k == 0 {
			a.gatherABI(a.m.currentABI.Args, writes)
			a.commitAs("params")
		}
		a.walk(index)
		a.commitLast(b)
		for i := b.branch; i != nil && a.roleOf(i) == roleBranch; i = i.next {
			if l := i.destinationLabel(); !a.isLocal(l) {
				a.connect(index, a.blockAt[l])
				break
			}
		}
		for _, l := range b.table {
			a.connect(index, a.blockAt[l])
		}
		if b.next != noBlock {
			a.connect(index, b.next)
		}
	}
}

// walk describes a block up to its last instruction, which it leaves open. What needs no code leaves the list,
// and so does the closing jump: layOut puts back those that are needed.
func (a *adapter) walk(index blockIndex) {
	b := &a.blocks[index]
	b.next = index + 1
	for i := b.pos.begin.next; i != b.pos.end; i = i.next {
		switch role := a.roleOf(i); role {
		case roleCopy:
			to, from := i.copyEnds()
			a.names[to.ID()] = a.valueOf(from) + 1
			unlink(i)
		case roleForget:
			a.names[i.destination().ID()] = 0
			unlink(i)
		case roleNothing:
			unlink(i)
		case roleSource:
			a.source = i.sourceOffsetInfo()
		case roleJump:
			b.next = a.blockAt[i.destinationLabel()]
			unlink(i)
		case roleBranch:
			i = a.describeBranch(b, i)
		case roleTable, roleTrap, roleReturn, roleTailCall:
			a.gatherExit(b, i, role)
			return
		default:
			b.hasCode = b.hasCode || role != roleConstant
			i = a.describeStep(i, role)
		}
	}
}

// describeStep describes what starts at i and neither branches nor ends the block. It returns the last instruction
// that it took.
func (a *adapter) describeStep(i *instruction, role role) *instruction {
	a.commit()
	switch role {
	case roleLabel:
		return a.describeRegion(i)
	case roleConstant:
		a.describeConstant(i)
	case roleCompare:
		a.gather(i) // stays open, so that no edit parts it from a branch that follows
	case roleCall:
		a.gather(i)
		a.f.Clobber(a.commit(), a.clobbersOf(i))
	default:
		a.gather(i)
		a.commit()
	}
	return i
}

// describeConstant takes i out of the list, since the allocator says where it runs, if anywhere.
func (a *adapter) describeConstant(i *instruction) {
	inst := a.f.Add(a.opcode(i), ir.Def(a.define(*i.destination(), i)))
	a.f.MarkRemat(inst, i.rematCost())
	a.units = append(a.units, i)
	unlink(i)
}

// describeBranch describes what starts with a conditional branch, and returns the last instruction that it took.
func (a *adapter) describeBranch(b *block, i *instruction) *instruction {
	local := a.isLocal(i.destinationLabel())
	switch next := a.roleOf(i.next); {
	case local && next == roleTrap: // a check, which skips the trap if all is well
		a.gather(i)
		a.gatherTrap(i.next, i)
		a.commit()
		return i.next.next
	case local && (next != roleBranch || a.isLocal(i.next.destinationLabel())):
		a.commit()
		return a.describeRegion(i)
	}
	b.branch = i
	a.gather(i)
	for a.roleOf(i.next) == roleBranch || a.roleOf(i.next) == roleLabel { // floats may take two branches
		i = i.next
	}
	return i
}

// describeRegion describes the branches and labels that start at i as one instruction, since an edit among them
// might be skipped or repeated. It returns the last of them.
func (a *adapter) describeRegion(i *instruction) *instruction {
	a.inRegion = true
	a.labels = a.labels[:0] // those that were jumped to and not reached, or reached and not jumped to
	for ; ; i = i.next {
		switch a.roleOf(i) {
		case roleLabel:
			a.pairLabel(i.nop0Label(), true)
		case roleBranch, roleJump:
			l := i.destinationLabel()
			a.pairLabel(l, a.open != nil && a.open == a.m.labelPositionPool.Get(int(l)).begin)
			a.gather(i)
		case roleTrap:
			a.gatherTrap(i, nil)
		default:
			a.gather(i)
		}
		if a.open == nil {
			a.open = i
		}
		if len(a.labels) == 0 {
			a.commitRegion()
			return i
		}
	}
}

// pairLabel notes a mention of l. One that closes ends the wait for l, if there was any.
func (a *adapter) pairLabel(l label, closes bool) {
	if k := slices.Index(a.labels, l); k < 0 {
		a.labels = append(a.labels, l)
	} else if closes {
		a.labels = slices.Delete(a.labels, k, k+1)
	}
}

// gatherExit gathers an instruction that control does not pass.
func (a *adapter) gatherExit(b *block, i *instruction, role role) {
	a.commit()
	b.next = noBlock
	switch role {
	case roleTrap:
		a.gatherTrap(i, nil)
		a.f.MarkCold(b.described)
		b.endsInTrap = true
	case roleReturn:
		a.open = i
		a.gatherABI(a.m.currentABI.Rets, reads)
	case roleTable:
		a.gather(i)
		b.table = a.m.jmpTableTargets[i.tableIndex()]
	default: // wazero later deletes what follows a tail call
		a.gather(i)
	}
}

func (a *adapter) commitLast(b *block) {
	if a.open == nil {
		a.open = b.pos.end
		a.commitAs("jump")
		return
	}
	b.hasCode = true
	last := a.commit()
	if b.endsInTrap { // Go takes over, and has no callee-saved registers
		a.f.MarkNoReturn(last)
	}
}

func (a *adapter) gatherABI(args []backend.ABIArg, mode accessMode) {
	for k := range args {
		if args[k].Kind == backend.ABIArgKindReg {
			a.access(&args[k].Reg, mode|fixed)
		}
	}
}

// gatherCall gathers the registers in which a call passes its arguments and, unless it is a tail call, its results.
func (a *adapter) gatherCall(abi uint64, returns bool) {
	ints, floats := a.m.ArgsResultsRegs()
	intArgs, floatArgs, intResults, floatResults, _ := backend.ABIInfoFromUint64(abi)
	a.accessFixed(reads, ints[:intArgs]...)
	a.accessFixed(reads, floats[:floatArgs]...)
	if returns {
		a.accessFixed(writes, ints[:intResults]...)
		a.accessFixed(writes, floats[:floatResults]...)
	}
}
