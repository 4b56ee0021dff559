package ir

import (
	"slices"
	"strconv"

	"github.com/regalloc/regalloc/target"
)

// IDs within one function. Each kind counts from 0 in order of creation.
type (
	// A Value is a virtual register.
	Value int32
	// A Block is a basic block. Block 0 is the entry.
	Block int32
	// An Inst is an instruction.
	Inst int32
	// An Edge leads from the last instruction of a block to another block.
	Edge int32
)

// Limits of a [Func].
const (
	MaxInsts        = 1 << 24
	MaxBlocks       = 1 << 22
	MaxValues       = 1 << 24
	MaxEdges        = 1 << 24
	MaxOperands     = 1 << 26 // in the function, with block parameters and edge arguments
	MaxInstOperands = 1 << 12
	MaxFreq         = 1e100
)

// A Func is a function to allocate. The zero value is empty and ready to build.
//
// Copy it with [Func.Clone]. A copy by value shares its memory, so once either of the two changes the other is refused.
type Func struct {
	name        string
	values      []value
	blocks      []block
	insts       []inst
	opcodes     []string
	operands    []Operand
	edges       []edge
	lists       []Value // block parameters and edge arguments
	attributes  []attributes
	related     []Related
	scanned     []target.RegSet
	conventions []conventionUse
	valueNames  []string
	blockNames  []string
	current     Block        // the block that Add extends, plus one
	callArea    int          // the most stack that any [Func.Call] needs
	lastClass   target.Class // no value has a higher one
	copies      int
	hasFreqs    bool
	allMarks    instMarks // of all instructions together
	hasComputed bool
	misuse      *Error
	revision    revision
}

type value struct {
	defs  int32
	last  Inst // the latest instruction to define it
	class target.Class
	ref   bool
}

type block struct {
	insts, edges, params Span
	preds                int32
	lastPred             Edge
	freq                 float64
	hasFreq, cold        bool
}

type inst struct {
	operands   int32 // the first
	attributes int32 // index plus one, or 0
	defs, uses uint16
	memLimit   uint16 // plus one, or 0
	flags      instFlags
	marks      instMarks
}

type instFlags uint8

const (
	isCopy instFlags = 1 << iota
	isRemat
	isSafepoint
	hasClobbers
	hasRelations
	isConstrained // some operand has a constraint or a mark
	isIntricate   // and not only those that [Func.IsSimple] allows
)

// instMarks are attributes that constrain no operand, so that an instruction which has them can still be plain.
type instMarks uint8

const (
	isCommutative instMarks = 1 << iota
	isNoReturn
	reportsLive
)

// attributes are what few instructions have.
type attributes struct {
	clobbers    target.RegSet
	remat       float64
	related     Span
	scanned     int32 // index into Func.scanned plus one, or 0
	commutative [2]uint16
}

type edge struct {
	from, to     Block
	args         Span
	unsplittable bool
	computed     bool
}

// A Span is the part of a slice from Start up to End.
type Span struct{ Start, End int32 }

// Len returns the number of elements in s.
func (s Span) Len() int { return int(s.End - s.Start) }

// Related says that a relation of the target holds between two of an instruction's operands.
type Related struct {
	Relation      target.Relation
	First, Second int // indexes into [Func.Operands]: defs, then uses
}

// Name returns the function's name.
func (f *Func) Name() string { return f.name }

// NumValues returns the number of values.
func (f *Func) NumValues() int { return len(f.values) }

// NumBlocks returns the number of blocks.
func (f *Func) NumBlocks() int { return len(f.blocks) }

// NumInsts returns the number of instructions, copies included.
func (f *Func) NumInsts() int { return len(f.insts) }

// NumOperands returns the number of operands of all instructions.
func (f *Func) NumOperands() int { return len(f.operands) }

// NumEdges returns the number of edges.
func (f *Func) NumEdges() int { return len(f.edges) }

// Size returns the number of instructions other than copies.
func (f *Func) Size() int { return len(f.insts) - f.copies }

// Class returns the class of v.
func (f *Func) Class(v Value) target.Class { return f.values[v].class }

// IsRef reports whether v is a reference that a collector must find.
func (f *Func) IsRef(v Value) bool { return f.values[v].ref }

// NumDefs returns how many defs and block parameters define v.
func (f *Func) NumDefs(v Value) int { return int(f.values[v].defs) }

// RematInst returns the instruction that can be run again to make v, if there is one.
func (f *Func) RematInst(v Value) (Inst, bool) {
	i := f.values[v].last
	return i, uint(i) < uint(len(f.insts)) && f.IsRemat(i)
}

// ValueName returns the name of v, without a %. It is v's number unless the host gave one.
func (f *Func) ValueName(v Value) string { return nameOr(f.valueNames, int(v), "") }

// BlockName returns the label of b. It is b0, b1 and so on unless the host gave one.
func (f *Func) BlockName(b Block) string { return nameOr(f.blockNames, int(b), "b") }

func nameOr(names []string, i int, prefix string) string {
	if i >= 0 && i < len(names) && names[i] != "" {
		return names[i]
	}
	return prefix + strconv.Itoa(i)
}

// Insts returns the instructions of b: from first up to end.
func (f *Func) Insts(b Block) (first, end Inst) {
	return Inst(f.blocks[b].insts.Start), Inst(f.blocks[b].insts.End)
}

// Edges returns the edges that leave b: from first up to end.
func (f *Func) Edges(b Block) (first, end Edge) {
	return Edge(f.blocks[b].edges.Start), Edge(f.blocks[b].edges.End)
}

// NumPreds returns the number of edges that lead to b.
func (f *Func) NumPreds(b Block) int { return int(f.blocks[b].preds) }

// Params returns the parameters of b.
func (f *Func) Params(b Block) []Value { return f.list(f.blocks[b].params) }

func (f *Func) list(s Span) []Value { return f.lists[s.Start:s.End:s.End] }

// HasFreqs reports whether any block was given a frequency.
func (f *Func) HasFreqs() bool { return f.hasFreqs }

// Freq returns the frequency of b, which is 1 where none was given.
func (f *Func) Freq(b Block) (freq float64, given bool) { return f.blocks[b].freq, f.blocks[b].hasFreq }

// IsCold reports whether b was marked as rarely run.
func (f *Func) IsCold(b Block) bool { return f.blocks[b].cold }

// Ends returns the blocks that e leaves and enters.
func (f *Func) Ends(e Edge) (from, to Block) { return f.edges[e].from, f.edges[e].to }

// Args returns the values that e passes to the parameters of its block.
func (f *Func) Args(e Edge) []Value { return f.list(f.edges[e].args) }

// IsUnsplittable reports whether e was marked with [Func.MarkUnsplittable].
func (f *Func) IsUnsplittable(e Edge) bool { return f.edges[e].unsplittable }

// IsComputed reports whether e was marked with [Func.MarkComputed].
func (f *Func) IsComputed(e Edge) bool { return f.edges[e].computed }

// HasComputedEdges reports whether any edge is computed.
func (f *Func) HasComputedEdges() bool { return f.hasComputed }

// Opcode returns the host's name for i.
func (f *Func) Opcode(i Inst) string { return f.opcodes[i] }

// Operands returns the defs of i and then its uses.
func (f *Func) Operands(i Inst) []Operand {
	in := &f.insts[i]
	return f.operands[in.operands : in.operands+int32(in.defs)+int32(in.uses)]
}

// Defs returns the operands that i writes.
func (f *Func) Defs(i Inst) []Operand {
	in := &f.insts[i]
	return f.operands[in.operands : in.operands+int32(in.defs)]
}

// Uses returns the operands that i reads.
func (f *Func) Uses(i Inst) []Operand { return f.Operands(i)[f.insts[i].defs:] }

// FirstOperand returns the index of i's first operand among all of the function's, as in [Allocation.Places].
func (f *Func) FirstOperand(i Inst) int { return int(f.insts[i].operands) }

// IsCopy reports whether i is a copy, which the host never emits.
func (f *Func) IsCopy(i Inst) bool { return f.insts[i].flags&isCopy != 0 }

// IsRemat reports whether i can be run again anywhere, or dropped.
func (f *Func) IsRemat(i Inst) bool { return f.insts[i].flags&isRemat != 0 }

// IsSafepoint reports whether a collector may run during i.
func (f *Func) IsSafepoint(i Inst) bool { return f.insts[i].flags&isSafepoint != 0 }

// IsPlain reports whether i has no attribute, and its operands no constraint or mark. What [Func.MarkCommutative],
// [Func.MarkNoReturn] and [Func.ReportLive] say does not count, here or for [Func.IsSimple].
func (f *Func) IsPlain(i Inst) bool { return f.insts[i].flags&^isCopy == 0 }

// IsSimple reports whether i is no copy, has no attribute but a limit of memory operands, and constrains its operands
// only by [Operand.Any], [Operand.Cold] and the tie of its one def to a use of its class.
func (f *Func) IsSimple(i Inst) bool { return f.insts[i].flags&^isConstrained == 0 }

// Clone returns a copy of f that shares no memory with it.
func (f *Func) Clone() *Func {
	c := *f
	c.values, c.blocks, c.insts = slices.Clone(f.values), slices.Clone(f.blocks), slices.Clone(f.insts)
	c.opcodes, c.operands, c.edges = slices.Clone(f.opcodes), slices.Clone(f.operands), slices.Clone(f.edges)
	c.lists, c.attributes, c.related = slices.Clone(f.lists), slices.Clone(f.attributes), slices.Clone(f.related)
	c.valueNames, c.blockNames = slices.Clone(f.valueNames), slices.Clone(f.blockNames)
	c.scanned, c.conventions = slices.Clone(f.scanned), slices.Clone(f.conventions)
	if !f.revision.isStale() {
		c.revision = revision{}
	}
	return &c
}
