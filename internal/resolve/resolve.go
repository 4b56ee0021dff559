// Package resolve turns pieces and their registers into the allocation that the host reads.
//
// Each operand gets its place, and each shuffle becomes edits in an order that loses no value:
//
//	at once:  rax -> rcx, rcx -> [8], [8] -> rax        in order:  rax -> rdx, [8] -> rax, rcx -> [8], rdx -> rcx
package resolve

import (
	"cmp"
	"slices"

	"github.com/regalloc/regalloc/builder"
	"github.com/regalloc/regalloc/graph"
	"github.com/regalloc/regalloc/internal/cfg"
	"github.com/regalloc/regalloc/internal/mem"
	"github.com/regalloc/regalloc/internal/ssa"
	"github.com/regalloc/regalloc/ir"
	"github.com/regalloc/regalloc/spill"
	"github.com/regalloc/regalloc/target"
)

// A Resolver keeps its memory between functions.
type Resolver struct {
	*builder.Layout
	regs    []ir.Place // by piece
	written target.RegSet
	frame   spill.Frame
	mover   Mover
	current *builder.Shuffle
}

// Resolve makes out the allocation in which each piece of l has its selected register. Without shareSlots each
// web has a slot of its own. It fails only if the frame would pass its limit.
func (r *Resolver) Resolve(out *ir.Allocation, l *builder.Layout, selection []graph.Option, shareSlots bool) error {
	r.Layout, r.written = l, l.Written
	out.Reset(r.Source)
	out.Edits = mem.Emptied(out.Edits, len(r.Transfers))
	r.placePieces(selection)
	r.touchSlots()
	r.Watch.Tick(len(r.Transfers))
	r.frame.Lay(r.Extents, shareSlots)
	r.placeOperands(out)
	r.mover.Reset(&r.Machine, r.Usable, r.frame.Size, r)
	r.addAllEdits(out)
	r.listRoots(out)
	for _, i := range r.Dropped {
		out.Dropped[i] = true
	}
	for b, id := range r.IDs {
		out.Unreached[b] = id == cfg.Unreached
	}
	out.Frame, out.Saved = r.mover.Frame, r.SavedBy(r.written.Union(r.mover.Written))
	if out.Frame >= ir.MaxFrame {
		return r.Source.Errorf(ir.NoBlock, ir.NoInst, "its spill area would take %d bytes or more", ir.MaxFrame)
	}
	return nil
}

func (r *Resolver) placePieces(selection []graph.Option) {
	regs, pieces := mem.Sized(r.regs, len(selection))[:len(selection)], r.Pieces[:len(selection)]
	for n, option := range selection {
		reg := r.Classes[pieces[n].Class].Regs[option-1]
		if regs[n] = ir.RegPlace(reg); !r.written.Has(reg) {
			r.written.Add(reg)
		}
	}
	r.regs = regs
	r.Watch.Tick(len(selection))
}

// touchSlots finds when each slot is read or written.
func (r *Resolver) touchSlots() {
	r.frame.Reset(&r.Program)
	touch := func(spot builder.Spot, at ssa.InstID) {
		if spot.InMemory() && r.Values[spot.Value].Flags&ssa.Remat == 0 {
			r.frame.Touch(spot.Value, at)
		}
	}
	for _, shuffles := range [...][]builder.Shuffle{r.Shuffles, r.OnEdges} {
		for i := range shuffles {
			s := &shuffles[i]
			for _, t := range r.Transfers[s.Transfers.Start:s.Transfers.End] {
				touch(t.From, s.From)
				touch(t.To, s.To)
			}
		}
	}
	for _, access := range r.SlotOperands {
		r.frame.Touch(access.Value, access.Inst)
	}
	for _, roots := range [...][]ssa.ValueAt{r.Roots, r.MailRoots} {
		for _, root := range roots {
			r.frame.Touch(root.Value, root.Inst)
		}
	}
}

func (r *Resolver) placeOperands(out *ir.Allocation) {
	regs, operands, places := r.regs, r.Operands, out.Places
	for k, pieces := range r.OperandIn[:len(operands)] {
		switch o := &operands[k]; {
		case o.Source == ssa.NoSource:
		case uint(pieces.At) < uint(len(regs)):
			places[o.Source] = regs[pieces.At]
		default:
			places[o.Source] = r.placeOutsidePiece(o, pieces.At)
		}
	}
	r.Watch.Tick(len(operands))
}

func (r *Resolver) placeOutsidePiece(o *ssa.Operand, stand graph.Node) ir.Place {
	switch stand {
	case builder.OwnSlot:
		return r.frame.Slot(o.Value)
	case builder.Unplaced:
		return ir.Nowhere
	}
	if o.Pin.IsReg() {
		r.written.Add(o.Pin.Reg())
	}
	return o.Pin
}

// placeOf returns ir.Nowhere for a value that is yet to be made.
func (r *Resolver) placeOf(spot builder.Spot) ir.Place {
	switch {
	case spot.Piece != builder.NoPiece:
		return r.regs[spot.Piece]
	case spot.Pin != ir.Nowhere:
		return spot.Pin
	case r.Values[spot.Value].Flags&ssa.Remat != 0:
		return ir.Nowhere
	default:
		return r.frame.Slot(spot.Value)
	}
}

// addAllEdits takes each block's edges straight after its instructions, so that the edits at any site are adjacent.
func (r *Resolver) addAllEdits(out *ir.Allocation) {
	shuffles, onEdges := r.Shuffles, r.OnEdges
	for len(shuffles)+len(onEdges) > 0 {
		if len(onEdges) == 0 || len(shuffles) > 0 && shuffles[0].Block <= onEdges[0].Block {
			start := r.addEdits(out, &shuffles[0])
			extend(&out.Before[shuffles[0].Before], start, out.Edits)
			shuffles = shuffles[1:]
			continue
		}
		n := 1
		for n < len(onEdges) && onEdges[n].Block == onEdges[0].Block {
			n++
		}
		r.addEdgeEdits(out, onEdges[:n])
		onEdges = onEdges[n:]
	}
}

// extend adds to a site the edits from start on.
func extend(site *ir.Span, start int, edits []ir.Edit) {
	if start == len(edits) {
		return
	}
	if site.Len() == 0 {
		site.Start = int32(start)
	}
	site.End = int32(len(edits))
}

// addEdits appends the edits of a shuffle, and returns where they start.
func (r *Resolver) addEdits(out *ir.Allocation, s *builder.Shuffle) (start int) {
	r.current = s
	r.Watch.Tick(8 * s.Transfers.Len())
	for _, t := range r.Transfers[s.Transfers.Start:s.Transfers.End] {
		move := Move{From: r.placeOf(t.From), To: r.placeOf(t.To), Class: r.Values[t.From.Value].Class}
		if move.From == ir.Nowhere {
			move.Remade = r.SourceDef(t.From.Value).Value
		}
		r.mover.Add(move)
	}
	start, out.Edits = len(out.Edits), r.mover.Order(out.Edits)
	return start
}

// AppendLive lists the registers of the pieces that are live after the shuffle at hand.
func (r *Resolver) AppendLive(held []Holding) []Holding {
	for _, n := range r.Live[r.current.Live.Start:r.current.Live.End] {
		if n != builder.NoPiece {
			held = append(held, Holding{r.regs[n].Reg(), r.Pieces[n].Class})
		}
	}
	return held
}

func (r *Resolver) listRoots(out *ir.Allocation) {
	for _, roots := range [...][]ssa.ValueAt{r.Roots, r.MailRoots} {
		for _, root := range roots {
			out.Roots = append(out.Roots, ir.Root{Inst: r.Insts[root.Inst].Source, Place: r.frame.Slot(root.Value)})
		}
	}
	for id := 0; r.HasSafepoints && id < len(r.Insts); id++ {
		in := &r.Insts[id]
		if in.Flags&(ssa.Safepoint|ssa.HasCold) != ssa.Safepoint|ssa.HasCold {
			continue
		}
		_, uses := r.OperandsOf(in)
		for k, use := range r.Source.Uses(in.Source) {
			if use.IsCold() && r.Source.IsRef(use.Value) && uses[k].Role == ssa.Pinned {
				out.Roots = append(out.Roots, ir.Root{Inst: in.Source, Place: uses[k].Pin})
			}
		}
	}
	slices.SortFunc(out.Roots, func(a, b ir.Root) int {
		return cmp.Or(cmp.Compare(a.Inst, b.Inst), cmp.Compare(a.Place, b.Place))
	})
	out.Roots = slices.Compact(out.Roots)
}
