package regalloc

import (
	"errors"
	"fmt"
	"slices"

	"github.com/regalloc/regalloc/internal/machine"
	"github.com/regalloc/regalloc/internal/parallel"
	"github.com/regalloc/regalloc/ir"
	"github.com/regalloc/regalloc/target"
)

// A Move is one of the moves of a parallel copy, which all happen at once. It may be from stack to stack.
type Move struct {
	From, To ir.Place
	Class    target.Class
	Value    ir.Value // passed on to its edits; if From is [ir.Nowhere], they make it by an [ir.Remat]
}

// OrderMoves returns edits that have the effect of a parallel copy, as when a side exit is linked to code that wants
// the values elsewhere. The spill area has frame bytes, and must have newFrame for the edits.
//
// The edits may destroy any register that can be allocated, unless it is callee-saved or some move's destination. So to
// keep a register, move it to itself.
//
// No two destinations overlap. Slots are aligned and inside the frame, and those that overlap are the same slot.
// The outgoing area is not both read and written. A copy has at most [ir.MaxInstOperands] moves.
func OrderMoves(t *target.Target, moves []Move, frame int) (edits []ir.Edit, newFrame int, err error) {
	if err := validateMoves(t, moves, frame); err != nil {
		return nil, 0, fmt.Errorf("regalloc: OrderMoves: %w", err)
	}
	var mover parallel.Mover
	mover.Reset(machine.New(t), t.AllRegs().Minus(t.OverlapsAny(t.Saved())), frame, callersRegs{t})
	for _, move := range moves {
		mover.Add(parallel.Move(move))
	}
	edits = mover.Order(nil)
	if mover.Frame >= ir.MaxFrame {
		return nil, 0, errors.New("regalloc: OrderMoves: the frame has no room for a temporary slot")
	}
	return edits, mover.Frame, nil
}

// callersRegs tells the mover to put back any callee-saved register that it borrows.
type callersRegs struct{ t *target.Target }

func (c callersRegs) AppendLive(inUse []parallel.Holding) []parallel.Holding {
	for r := range c.t.Saved().All() {
		if class, ok := c.t.WidestClass(r); ok {
			inUse = append(inUse, parallel.Holding{Reg: r, Class: class})
		}
	}
	return inUse
}

// An access is one end of a move.
type access struct {
	place  ir.Place
	size   int
	writes bool
}

func validateMoves(t *target.Target, moves []Move, frame int) error {
	switch {
	case t == nil || t.NumClasses() == 0:
		return errors.New("it needs a target made by package target")
	case frame < 0 || frame >= ir.MaxFrame:
		return fmt.Errorf("the frame has %d bytes", frame)
	case len(moves) > ir.MaxInstOperands:
		return fmt.Errorf("%d moves are more than %d", len(moves), ir.MaxInstOperands)
	}
	var accesses []access
	for k, move := range moves {
		err := validatePlace(t, move.To, move.Class, frame)
		if err == nil && move.From != ir.Nowhere {
			err = validatePlace(t, move.From, move.Class, frame)
		}
		if err != nil {
			return fmt.Errorf("move %d: %w", k, err)
		}
		size := t.ClassSize(move.Class)
		accesses = append(accesses, access{move.From, size, false}, access{move.To, size, true})
	}
	for k, a := range accesses {
		if j := slices.IndexFunc(accesses[:k], func(b access) bool { return clash(t, a, b) }); j >= 0 {
			return fmt.Errorf("%s of move %d clashes with %s of move %d",
				a.place.Name(t), k/2, accesses[j].place.Name(t), j/2)
		}
	}
	return nil
}

func validatePlace(t *target.Target, p ir.Place, class target.Class, frame int) error {
	switch {
	case int(class) >= t.NumClasses() || t.ClassSet(class).IsEmpty():
		return fmt.Errorf("%s has no registers in %s", t.ClassName(class), t.Name())
	case p.Area() < ir.Register || p.Area() > ir.Outgoing:
		return errors.New("it has no such place")
	case p.IsReg() && (p != ir.RegPlace(p.Reg()) || !t.ClassSet(class).Has(p.Reg())):
		return fmt.Errorf("%s is not a register that %s can allocate", p.Name(t), t.ClassName(class))
	case p.Area() == ir.Spill && (p.Offset()%t.ClassSize(class) != 0 || p.Offset()+t.ClassSize(class) > frame):
		return fmt.Errorf("%s is not an aligned slot for %s in a frame of %d bytes", p.Name(t), t.ClassName(class), frame)
	}
	return nil
}

func clash(t *target.Target, a, b access) bool {
	switch area := a.place.Area(); {
	case area != b.place.Area() || a.place == ir.Nowhere:
		return false
	case area == ir.Register:
		return a.writes && b.writes && t.Overlaps(a.place.Reg()).Has(b.place.Reg())
	case area == ir.Outgoing && a.writes != b.writes:
		return true
	case a.place.Offset() >= b.place.Offset()+b.size || b.place.Offset() >= a.place.Offset()+a.size:
		return false
	default:
		return a.writes && b.writes || area == ir.Spill && (a.place != b.place || a.size != b.size)
	}
}
