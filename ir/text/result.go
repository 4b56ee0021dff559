package text

import (
	"github.com/regalloc/regalloc/ir"
	"github.com/regalloc/regalloc/target"
)

// A Result is an allocation written with names, for encoding/json. Places are as [ir.Place.Name] spells them.
type Result struct {
	Func     string        `json:"func"`
	Level    string        `json:"level,omitempty"`
	FellBack bool          `json:"fell_back,omitempty"`
	Cost     float64       `json:"cost"`
	Frame    int           `json:"frame"`
	Saved    []string      `json:"saved,omitempty"`
	Blocks   []ResultBlock `json:"blocks"`
}

// A ResultBlock has an entry for each instruction, and a list of edits for each edge up to the last that has any.
// It is empty for a block that can never run.
type ResultBlock struct {
	Insts []ResultInst   `json:"insts,omitempty"`
	Edges [][]ResultEdit `json:"edges,omitempty"`
}

// A ResultInst has the places of an instruction's operands, and the edits to run before it.
type ResultInst struct {
	Before  []ResultEdit `json:"before,omitempty"`
	Defs    []string     `json:"defs,omitempty"`
	Uses    []string     `json:"uses,omitempty"`
	Roots   []string     `json:"roots,omitempty"`
	Dropped bool         `json:"dropped,omitempty"`
}

// A ResultEdit is a move or a swap, which has a class and two places, or a remat, which has a value and a register.
type ResultEdit struct {
	Op    string `json:"op"`
	Class string `json:"class,omitempty"`
	Value string `json:"value,omitempty"`
	From  string `json:"from,omitempty"`
	To    string `json:"to"`
}

// NewResult writes a with the names that [FormatFunc] gives, and leaves Level and FellBack for the caller to set.
// The allocation must be one that package check accepts.
func NewResult(t *target.Target, a *ir.Allocation) *Result {
	f, w := a.Func, resultWriter{t, a, valueNames(a.Func)}
	r := &Result{
		Func: asName(f.Name()), Cost: a.Tally(t, nil).Cost, Frame: a.Frame, Saved: regNames(t, a.Saved),
		Blocks: make([]ResultBlock, f.NumBlocks()),
	}
	for b := range r.Blocks {
		if !a.Unreached[b] {
			r.Blocks[b] = w.block(ir.Block(b))
		}
	}
	return r
}

type resultWriter struct {
	t      *target.Target
	a      *ir.Allocation
	values []string
}

func (w resultWriter) block(b ir.Block) (block ResultBlock) {
	f := w.a.Func
	first, end := f.Insts(b)
	block.Insts = make([]ResultInst, end-first)
	for i := first; i < end; i++ {
		in := &block.Insts[i-first]
		in.Before, in.Dropped, in.Roots = w.edits(w.a.EditsBefore(i)), w.a.Dropped[i], rootNames(w.t, w.a, i)
		if !in.Dropped && !f.IsCopy(i) {
			in.Defs, in.Uses = w.places(w.a.Defs(i)), w.places(w.a.Uses(i))
		}
	}
	firstEdge, endEdge := f.Edges(b)
	for endEdge > firstEdge && len(w.a.EditsOn(endEdge-1)) == 0 {
		endEdge--
	}
	for e := firstEdge; e < endEdge; e++ {
		block.Edges = append(block.Edges, w.edits(w.a.EditsOn(e)))
	}
	return block
}

func (w resultWriter) places(places []ir.Place) []string {
	names := make([]string, len(places))
	for k, place := range places {
		names[k] = place.Name(w.t)
	}
	return names
}

func opNames() []string { return []string{ir.Move: "move", ir.Swap: "swap", ir.Remat: "remat"} }

func (w resultWriter) edits(edits []ir.Edit) []ResultEdit {
	named := make([]ResultEdit, len(edits))
	for k, e := range edits {
		named[k] = ResultEdit{Op: opNames()[e.Op], To: e.To.Name(w.t)}
		if e.Op == ir.Remat {
			named[k].Value = "%" + w.values[e.Value]
		} else {
			named[k].Class, named[k].From = w.t.ClassName(e.Class), e.From.Name(w.t)
		}
	}
	return named
}

func rootNames(t *target.Target, a *ir.Allocation, i ir.Inst) (names []string) {
	for _, root := range a.RootsAt(i) {
		names = append(names, root.Place.Name(t))
	}
	return names
}
