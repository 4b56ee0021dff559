package regalloc_test

import (
	"fmt"
	"log"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/regalloc/regalloc"
	"github.com/regalloc/regalloc/ir"
	"github.com/regalloc/regalloc/target"
)

func ExampleOrderMoves() {
	t := target.AMD64SysV()
	rdi, rsi := ir.RegPlace(target.RDI), ir.RegPlace(target.RSI)
	edits, frame, err := regalloc.OrderMoves(t, []regalloc.Move{
		{From: rdi, To: rsi, Class: target.GPR},
		{From: rsi, To: rdi, Class: target.GPR},
		{From: ir.StackPlace(ir.Spill, 0), To: ir.StackPlace(ir.Spill, 8), Class: target.GPR},
	}, 16)
	if err != nil {
		log.Fatal(err)
	}
	for _, e := range edits {
		fmt.Println(e.To.Name(t), "=", e.From.Name(t))
	}
	fmt.Println("frame", frame)
	// Output:
	// rax = [0]
	// [8] = rax
	// rax = rsi
	// rsi = rdi
	// rdi = rax
	// frame 16
}

func TestOrderMovesKeepsItsPromises(t *testing.T) {
	const frame = 24
	random := rand.New(rand.NewPCG(1, 2))
	for _, saved := range []string{"", "r2", "r0 r1 r2"} {
		costs := target.DefaultCosts()
		costs.CanSwap, costs.Swap = saved == "r2", 1
		tgt, err := target.New(target.Description{
			Name: "small", Saved: strings.Fields(saved), Costs: costs,
			Classes: []target.ClassDescription{{Name: "gpr", Size: 8, Regs: target.Range("r", 0, 2)}},
		})
		if err != nil {
			t.Fatal(err)
		}
		var places []ir.Place
		for k := range 3 {
			places = append(places,
				ir.RegPlace(target.Reg(k)), ir.StackPlace(ir.Spill, 8*k), ir.StackPlace(ir.Incoming, 8*k))
		}
		for range 3000 {
			var moves []regalloc.Move
			holds, want := map[ir.Place]ir.Place{}, map[ir.Place]ir.Place{}
			for _, p := range places {
				holds[p] = p
				if random.IntN(3) > 0 {
					want[p] = places[random.IntN(len(places))]
					moves = append(moves, regalloc.Move{From: want[p], To: p})
				} else if p.IsStack() || tgt.Saved().Has(p.Reg()) {
					want[p] = p
				}
			}
			edits, newFrame, err := regalloc.OrderMoves(tgt, moves, frame)
			for _, e := range edits {
				if e.From.IsStack() && e.To.IsStack() || e.To.Area() == ir.Spill && e.To.Offset() >= newFrame {
					t.Fatalf("the machine cannot do %+v", e)
				}
				old := holds[e.To]
				holds[e.To] = holds[e.From]
				if e.Op == ir.Swap {
					holds[e.From] = old
				}
			}
			for p, origin := range want {
				if err != nil || holds[p] != origin {
					t.Fatalf("saved %q: %s ends wrong, or %v\nmoves %v\nedits %v", saved, p.Name(tgt), err, moves, edits)
				}
			}
		}
	}
}

func TestOrderMovesNamesTheFault(t *testing.T) {
	rax, xmm0 := ir.RegPlace(target.RAX), ir.RegPlace(target.XMM0)
	slot, out := func(offset int) ir.Place { return ir.StackPlace(ir.Spill, offset) }, ir.StackPlace(ir.Outgoing, 0)
	xmm, _ := target.AMD64SysV().Class("xmm")
	gpr := func(from, to ir.Place) regalloc.Move { return regalloc.Move{From: from, To: to, Class: target.GPR} }
	for want, moves := range map[string][]regalloc.Move{
		"move 0: class(99) has no registers":            {{From: rax, To: rax, Class: 99}},
		"move 0: it has no such place":                  {gpr(rax, ir.Nowhere)},
		"move 0: xmm0 is not a register that gpr can":   {gpr(xmm0, rax)},
		"move 0: [4] is not an aligned slot":            {gpr(rax, slot(4))},
		"move 0: [32] is not an aligned slot":           {gpr(slot(32), rax)},
		"rax of move 1 clashes with rax of move 0":      {gpr(slot(0), rax), gpr(slot(8), rax)},
		"[8] of move 1 clashes with [0] of move 0":      {{From: slot(0), To: xmm0, Class: xmm}, gpr(rax, slot(8))},
		"out[0] of move 1 clashes with out[0] of move ": {gpr(out, rax), gpr(rax, out)},
		"4097 moves are more than 4096":                 make([]regalloc.Move, 4097),
	} {
		if _, _, err := regalloc.OrderMoves(target.AMD64SysV(), moves, 32); !strings.Contains(fmt.Sprint(err), want) {
			t.Errorf("got %v, want %s", err, want)
		}
	}
	if _, _, err := regalloc.OrderMoves(nil, nil, 0); err == nil {
		t.Error("no target is accepted")
	}
	if _, _, err := regalloc.OrderMoves(target.AMD64SysV(), nil, -8); err == nil {
		t.Error("a negative frame is accepted")
	}
}
