package isa

import (
	"github.com/tetratelabs/wazero/internal/engine/wazevo/backend/regalloc"
	"github.com/tetratelabs/wazero/internal/engine/wazevo/ssa"
	"github.com/tetratelabs/wazero/internal/engine/wazevo/wazevoapi"
)

// wazero's allocator knows nothing of cold code, so wazero puts a stub in line at each check, and has the context in a
// register for it. Here a trap is one instruction with a cold use until the context has a place. It then becomes a jump
// to a stub behind the function, which finds the context wherever it is.

const noSource ssa.SourceOffset = -1

type trap struct {
	exit   *instruction
	branch *instruction // skips it, or nil
	source ssa.SourceOffset
}

// A stub serves the traps that have the same cause, and the context in the same place.
type stub struct {
	code    wazevoapi.ExitCode
	context regalloc.VReg
	label   label
}

// defersTraps reports whether lowering is to leave one instruction for each trap.
func (m *machine) defersTraps() bool { return !m.regAllocStarted && !m.adapter.session.IsStock() }

func (a *adapter) gatherTrap(exit, branch *instruction) {
	if a.open == nil {
		a.open = exit
	}
	a.access(exit.trapContext(), reads|cold)
	a.traps = append(a.traps, trap{exit, branch, a.source})
}

// linkTraps sends each trap to a stub, and puts the stubs in front of end.
func (a *adapter) linkTraps(end *instruction) {
	for _, t := range a.traps {
		l := a.stubFor(t)
		a.m.flushBefore(end)
		if t.branch != nil {
			t.branch.invert()
			t.branch.setDestinationLabel(l)
			linkInstr(t.branch, t.exit.next.next)
			continue
		}
		a.m.emitJump(l)
		a.m.flushBefore(t.exit)
		unlink(t.exit)
	}
}

func (a *adapter) stubFor(t trap) label {
	wanted := stub{code: t.exit.trapCode(), context: *t.exit.trapContext()}
	for _, s := range a.stubs {
		if s.code == wanted.code && s.context == wanted.context {
			return s.label
		}
	}
	var start *instruction
	start, wanted.label = a.m.allocateBrTarget()
	a.m.insert(start)
	if t.source == noSource {
		a.stubs = append(a.stubs, wanted)
	} else { // a stack trace finds the line by the stub's address, so it cannot be shared
		a.m.insert(a.m.allocateInstr().asEmitSourceOffsetInfo(t.source))
	}
	context := wanted.context
	if offset, isSlot := slotOf(context); isSlot {
		context = a.regs.theirs[0] // any will do, since the stub never returns
		a.m.emitLoad(context, offset)
	}
	a.m.emitTrap(context, wanted.code)
	return wanted.label
}
