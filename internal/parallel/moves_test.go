package parallel_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/regalloc/regalloc/internal/machine"
	"github.com/regalloc/regalloc/internal/parallel"
	"github.com/regalloc/regalloc/ir"
	"github.com/regalloc/regalloc/target"
)

const (
	gpr target.Class = iota
	f32
	f64
)

const (
	frame    = 32
	constant = ir.Value(7)
)

// A cell is a place with the class of what it holds.
type cell struct {
	place ir.Place
	class target.Class
}

// A bench runs sets of moves on a small machine.
type bench struct {
	*machine.Machine
	mover parallel.Mover
	moves []parallel.Move
	edits []ir.Edit
	state []holding
}

type holding struct {
	cell
	origin ir.Place
}

func newBench(t *testing.T, canSwap bool) *bench {
	t.Helper()
	costs := target.DefaultCosts()
	costs.CanSwap, costs.Swap = canSwap, 3
	tgt, err := target.New(target.Description{
		Name: "small",
		Classes: []target.ClassDescription{
			{Name: "gpr", Size: 8, Regs: strings.Fields("r0 r1 r2")},
			{Name: "f32", Size: 4, Regs: strings.Fields("s0 s1 s2 s3")},
			{Name: "f64", Size: 8, Regs: strings.Fields("d0 d1")},
		},
		Parts: []target.Group{{Name: "d0", Regs: []string{"s0", "s1"}}, {Name: "d1", Regs: []string{"s2", "s3"}}},
		Costs: costs,
	})
	if err != nil {
		t.Fatal(err)
	}
	b := &bench{Machine: machine.New(tgt)}
	b.mover.Reset(b.Machine, tgt.AllRegs(), frame, b)
	return b
}

func (b *bench) regs(class target.Class, names string) (cells []cell) {
	for name := range strings.FieldsSeq(names) {
		r, _ := b.Reg(name)
		cells = append(cells, cell{ir.RegPlace(r), class})
	}
	return cells
}

func slots(class target.Class, offsets ...int) (cells []cell) {
	for _, offset := range offsets {
		cells = append(cells, cell{ir.StackPlace(ir.Spill, offset), class})
	}
	return cells
}

func homes(class target.Class, offsets ...int) (cells []cell) {
	for _, offset := range offsets {
		cells = append(cells, cell{ir.StackPlace(ir.Incoming, offset), class})
	}
	return cells
}

func (b *bench) AppendLive(held []parallel.Holding) []parallel.Holding {
	for _, move := range b.moves {
		if move.To.IsReg() {
			held = append(held, parallel.Holding{Reg: move.To.Reg(), Class: move.Class})
		}
	}
	return held
}

func (b *bench) overlap(x, y cell) bool {
	if x.place.IsReg() || y.place.IsReg() {
		return x.place.IsReg() && y.place.IsReg() && b.Overlaps(x.place.Reg()).Has(y.place.Reg())
	}
	return x.place < y.place+ir.Place(b.ClassSize(y.class)) && y.place < x.place+ir.Place(b.ClassSize(x.class))
}

const garbage = ^ir.Place(0)

func (b *bench) read(at cell) ir.Place {
	for _, h := range b.state {
		if h.place == at.place && b.ClassSize(h.class) == b.ClassSize(at.class) {
			return h.origin
		}
	}
	return garbage
}

func (b *bench) write(at cell, origin ir.Place) {
	b.state = slices.DeleteFunc(b.state, func(h holding) bool { return b.overlap(h.cell, at) })
	b.state = append(b.state, holding{at, origin})
}

// run orders the moves, and returns what is wrong with the edits.
func (b *bench) run(sources []cell) error {
	b.state = b.state[:0]
	for _, source := range sources {
		b.write(source, source.place)
	}
	for _, move := range b.moves {
		if move.From != move.To { // what stays in its register is known only to be live
			b.mover.Add(move)
		}
	}
	b.edits = b.mover.Order(b.edits[:0])
	for _, e := range b.edits {
		from, to := cell{e.From, e.Class}, cell{e.To, e.Class}
		switch value, old := b.read(from), b.read(to); {
		case e.To.IsStack() && (!e.From.IsReg() || e.To.Offset()+b.ClassSize(e.Class) > b.mover.Frame),
			e.Op == ir.Swap && (!b.Costs().CanSwap || !e.From.IsReg() || !e.To.IsReg()):
			return fmt.Errorf("the machine cannot do %+v", e)
		case e.Op == ir.Remat && e.Value == constant:
			b.write(to, ir.Nowhere)
		case e.Op == ir.Swap:
			b.write(from, old)
			fallthrough
		default:
			b.write(to, value)
		}
	}
	for _, move := range b.moves {
		if b.read(cell{move.To, move.Class}) != move.From {
			return fmt.Errorf("%s does not end with what was in %s", move.To.Name(b.Target), move.From.Name(b.Target))
		}
	}
	return nil
}

// tryAll fills each destination in every way: not at all, from each source of its class, or with a constant.
func (b *bench) tryAll(t *testing.T, sources, destinations []cell) {
	t.Helper()
	if len(destinations) == 0 {
		if err := b.run(sources); err != nil {
			t.Fatalf("%v\nmoves %+v\nedits %+v", err, b.moves, b.edits)
		}
		return
	}
	to, rest := destinations[0], destinations[1:]
	b.tryAll(t, sources, rest)
	for _, from := range append(slices.Clip(sources), cell{ir.Nowhere, gpr}) {
		if from.class == to.class {
			b.moves = append(b.moves, parallel.Move{From: from.place, To: to.place, Class: to.class, Value: constant})
			b.tryAll(t, sources, rest)
			b.moves = b.moves[:len(b.moves)-1]
		}
	}
}

func eachMachine(t *testing.T, test func(*testing.T, *bench)) {
	t.Helper()
	for _, canSwap := range []bool{false, true} {
		t.Run(fmt.Sprint("swap=", canSwap), func(t *testing.T) {
			t.Parallel()
			test(t, newBench(t, canSwap))
		})
	}
}

func TestEveryMoveAmongRegistersAndSlots(t *testing.T) {
	eachMachine(t, func(t *testing.T, b *bench) {
		cells := slices.Concat(b.regs(gpr, "r0 r1 r2"), slots(gpr, 0, 8, 16))
		b.tryAll(t, cells, cells)
	})
}

func TestEveryMoveAmongOverlappingRegisters(t *testing.T) {
	eachMachine(t, func(t *testing.T, b *bench) {
		var layouts [][]cell
		for _, names := range [][2]string{{"s0 s1 s2 s3", ""}, {"s0 s1", "d1"}, {"s2 s3", "d0"}, {"", "d0 d1"}} {
			regs := slices.Concat(b.regs(f32, names[0]), b.regs(f64, names[1]))
			layouts = append(layouts, slices.Concat(regs, slots(f32, 0, 4), slots(f64, 8, 16)))
		}
		for _, before := range layouts {
			for _, after := range layouts {
				if len(before)+len(after) < 16 { // all singles is the test above again
					b.tryAll(t, before, after)
				}
			}
		}
	})
}

func TestEveryMoveWhereTwoClassesTradeSlots(t *testing.T) {
	eachMachine(t, func(t *testing.T, b *bench) {
		regs := slices.Concat(b.regs(gpr, "r0 r1"), b.regs(f64, "d0 d1"))
		before := slices.Concat(regs, slots(gpr, 0, 8), slots(f64, 16))
		b.tryAll(t, before, slices.Concat(regs, slots(gpr, 16, 8), slots(f64, 0)))
	})
}

func TestEveryMoveAmongStackArguments(t *testing.T) {
	eachMachine(t, func(t *testing.T, b *bench) {
		alike := slices.Concat(b.regs(gpr, "r0 r1"), slots(gpr, 0), homes(gpr, 0, 8, 16))
		b.tryAll(t, alike, alike)
		regs := slices.Concat(b.regs(gpr, "r0"), b.regs(f32, "s0"))
		b.tryAll(t, slices.Concat(regs, homes(f32, 0, 4), homes(gpr, 8), homes(f64, 16)),
			slices.Concat(regs, homes(f64, 0), homes(f32, 8, 12), homes(gpr, 16)))
	})
}

func TestTwoOnTheStackSwapByTwoLoadsAndTwoStores(t *testing.T) {
	for _, pair := range [][]cell{homes(gpr, 0, 8), slots(gpr, 0, 8)} {
		b := newBench(t, false)
		b.moves = []parallel.Move{{From: pair[0].place, To: pair[1].place}, {From: pair[1].place, To: pair[0].place}}
		if err := b.run(pair); err != nil || len(b.edits) != 4 || b.mover.Frame != frame {
			t.Errorf("error %v, edits %+v, frame %d", err, b.edits, b.mover.Frame)
		}
	}
}

func TestCycleTakesNoMoreEditsThanItMust(t *testing.T) {
	for canSwap, want := range map[bool]int{false: 3, true: 1} {
		b := newBench(t, canSwap)
		r := b.regs(gpr, "r0 r1")
		b.moves = []parallel.Move{{From: r[0].place, To: r[1].place}, {From: r[1].place, To: r[0].place}}
		if err := b.run(r); err != nil || len(b.edits) != want || b.mover.Frame != frame {
			t.Errorf("swap=%v: error %v, edits %+v, frame %d; want %d edits in registers",
				canSwap, err, b.edits, b.mover.Frame, want)
		}
	}
}
