// The adapter describes a lowered function to the allocator, and writes the allocation back into it.
//
// wazero's code is a list of two-address instructions in which copies stand for phis and for fixed registers:
//
//	mov v1, v9; add v2, v9; mov v9, v3           %3 = add %1(tied), %2
//	mov ctx, v8; cmp v3, v4; jae L; trap v8; L:  check %3, %4, %ctx(cold)
//	mov v3, rbx; call f; mov rax, v5             %5(rax) = call %3(rbx)
//
// One walk in layout order turns it into SSA. Each write makes a new value, and a copy only gives a value another name.
// That is sound because only a block's parameters are written in more than one block, and those become edge arguments.
//
// The files of this folder are compiled into both of wazero's back ends, whose types have the same names.
// What differs between the two is in the folders amd64 and arm64.

package isa

import (
	"context"
	"slices"

	"github.com/regalloc/regalloc/hosts/wazero/allocator"
	"github.com/regalloc/regalloc/ir"
	"github.com/tetratelabs/wazero/internal/engine/wazevo/backend"
	"github.com/tetratelabs/wazero/internal/engine/wazevo/backend/regalloc"
	"github.com/tetratelabs/wazero/internal/engine/wazevo/ssa"
)

// An adapter belongs to one machine, and keeps its memory from one function to the next.
type adapter struct {
	m        *machine
	compiler backend.Compiler
	session  allocator.Session
	regs     *registers
	f        ir.Func

	blocks  []block
	blockAt []blockIndex   // by label
	starts  []*instruction // by block of f: its label
	detours []blockIndex   // by edge: the block that takes its edits, or noBlock
	writers []*instruction // by value: the start of the unit that defines it, or nil
	names   []ir.Value     // by virtual register: the value that it holds plus one, or 0

	units    []*instruction // by instruction of f: the start of its code, which its edits go in front of, or nil
	open     *instruction   // the start of what is gathered and not yet described
	accesses []access
	region   []access // those of the open unit, if it has branches in it
	inRegion bool
	source   ssa.SourceOffset

	packed []*instruction // those that keep a register in a part of a field
	traps  []trap
	stubs  []stub

	operands   []ir.Operand // of the open unit; the first is kept for a def, which spares Add from sorting them
	defs, uses uint16       // their numbers
	values     []ir.Value
	labels     []label
}

func newAdapter() adapter { return adapter{session: allocator.NewSession()} }

// Allocate does the work of RegAlloc with the chosen allocator. The function has that many virtual registers.
func (m *machine) Allocate(ctx context.Context, vregs int) error {
	a := &m.adapter
	if a.session.IsStock() {
		ssa.AnalyseForStock(m.backendCompiler().SSABuilder())
		start := a.session.Now()
		m.RegAlloc()
		a.session.Record(a.session.Now().Sub(start), 0)
		return nil
	}
	start := a.session.Now()
	m.regAllocStarted = true
	a.reset(m, vregs)
	a.describe()
	described := a.session.Now()
	allocation, err := a.session.Allocate(ctx, a.regs.target, &a.f)
	if err != nil {
		return err
	}
	allocating := a.session.Now().Sub(described)
	err = a.rewrite(allocation)
	a.session.Record(allocating, a.session.Now().Sub(start)-allocating)
	return err
}

func (a *adapter) reset(m *machine, vregs int) {
	a.m, a.compiler, a.regs = m, m.backendCompiler(), machineRegisters()
	a.open, a.source = nil, noSource
	a.operands = append(a.operands[:0], ir.Operand{})
	a.defs, a.uses = 0, 0
	a.inRegion, a.region = false, a.region[:0]
	a.names = append(a.names[:0], make([]ir.Value, vregs)...)
	a.blockAt = append(a.blockAt[:0], make([]blockIndex, m.maxSSABlockID+1)...)
	a.starts, a.detours = a.starts[:0], a.detours[:0]
	a.packed, a.traps, a.stubs = a.packed[:0], a.traps[:0], a.stubs[:0]

	// A module's largest function is often many times the next, so make room in one step.
	blocks, insts := len(m.orderedSSABlockLabelPos), m.instrPool.Allocated()/2
	a.blocks, a.writers = slices.Grow(a.blocks[:0], blocks), slices.Grow(a.writers[:0], insts)
	a.units, a.accesses = slices.Grow(a.units[:0], insts), slices.Grow(a.accesses[:0], 2*insts)
	a.f.Reset(a.session.NextName())
	a.f.Grow(insts)
}

// define makes a new value, and lets v name it.
func (a *adapter) define(v regalloc.VReg, writer *instruction) ir.Value {
	a.writers = append(a.writers, writer)
	value := a.f.NewValue(classOf(v))
	a.names[v.ID()] = value + 1
	return value
}

// valueOf returns the value that v names. wazero may read a register that it never wrote, to fill in one lane
// of it or to compare it with itself; such a value gets a def that stands for no code.
func (a *adapter) valueOf(v regalloc.VReg) ir.Value {
	if a.names[v.ID()] == 0 {
		a.defineUndefined(v)
	}
	return a.names[v.ID()] - 1
}

// defineUndefined adds an instruction ahead of the open unit.
func (a *adapter) defineUndefined(v regalloc.VReg) {
	inst := a.f.Add("undefined", ir.Def(a.define(v, nil)))
	a.units = append(a.units, nil)
	for k := len(a.accesses) - 1; k >= 0 && a.accesses[k].inst == inst; k-- {
		a.accesses[k].inst++
	}
}

func unlink(i *instruction) { i.prev.next, i.next.prev = i.next, i.prev }

// flushBefore puts the instructions that were emitted since the last flush in front of i.
func (m *machine) flushBefore(i *instruction) {
	if len(m.pendingInstructions) == 0 {
		return
	}
	last := i.prev
	for _, emitted := range m.pendingInstructions {
		last = linkInstr(last, emitted)
	}
	linkInstr(last, i)
	m.pendingInstructions = m.pendingInstructions[:0]
}
