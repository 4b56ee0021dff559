package mincut_test

import (
	"math/rand/v2"
	"testing"

	"github.com/regalloc/regalloc/internal/machine"
	"github.com/regalloc/regalloc/internal/mincut"
)

type arc struct {
	from, to mincut.Node
	cost     machine.Cost
}

func TestCutIsTheCheapestWithTheSmallestSinkSide(t *testing.T) {
	const nodes = 7
	random := rand.New(rand.NewPCG(1, 2))
	var net mincut.Network[int32]
	for trial := range 2000 {
		net.Reset(nodes)
		var supply, demand [nodes]machine.Cost
		for key := range int32(nodes) {
			supply[key], demand[key] = max(machine.Cost(random.IntN(20)-10), 0), max(machine.Cost(random.IntN(20)-10), 0)
			net.AddSupply(net.Node(key), supply[key])
			net.AddDemand(net.Node(key), demand[key])
		}
		arcs := make([]arc, random.IntN(16))
		for i := range arcs {
			arcs[i] = arc{mincut.Node(random.IntN(nodes)), mincut.Node(random.IntN(nodes)), machine.Cost(random.IntN(9))}
			net.AddArc(arcs[i].from, arcs[i].to, arcs[i].cost)
		}
		price := func(sinkSide int) (cost machine.Cost) {
			for v := range nodes {
				cost += [2]machine.Cost{demand[v], supply[v]}[sinkSide>>v&1]
			}
			for _, a := range arcs {
				cost += a.cost * machine.Cost(^sinkSide>>a.from&(sinkSide>>a.to)&1)
			}
			return cost
		}
		want, got := 0, 0
		for sinkSide := range 1 << nodes { // the least of the cheapest is a subset of the rest, so it comes first
			if price(sinkSide) < price(want) {
				want = sinkSide
			}
		}
		net.Solve(1 << 20)
		for v := range net.Len() {
			if net.SinkSide(v) {
				got |= 1 << v
			}
		}
		if got != want {
			t.Fatalf("trial %d: %07b costs %d, and %07b costs %d", trial, got, price(got), want, price(want))
		}
	}
}
