// Package mincut finds the cheapest way to separate the sources of a network from its sinks.
//
// Placing reloads is such a problem: each path from where a value leaves its register to where it is used needs one.
// So is placing stores, on each path from a def to where the value leaves its register.
//
//	net.Reset(len(segments))
//	use, header := net.Node(useSegment), net.Node(headerSegment)
//	net.AddDemand(use, 160)       // a reload at the use runs 8 times
//	net.AddArc(header, use, 160)
//	net.AddSupply(header, 20)     // one ahead of the loop runs once
//	net.Solve(budget)             // both are on the sink's side: the cut is ahead of the loop
package mincut

import (
	"math"

	"github.com/regalloc/regalloc/internal/machine"
	"github.com/regalloc/regalloc/internal/mem"
)

// A Node is a vertex. They count from 0 in order of creation.
type Node int32

// Unbounded is a capacity that is never worth cutting.
const Unbounded machine.Cost = 1 << 62

// A Network has a node for some keys, which are small numbers. The zero value is ready for Reset.
type Network[Key ~int32] struct {
	nodes []node[Key]
	arcs  []arc  // in pairs, each the reverse of the other
	byKey []Node // right only where the node agrees, so it is never cleared
	queue []Node
	visit int32
}

type node[Key ~int32] struct {
	excess machine.Cost // supply less demand
	key    Key
	arcs   int32 // the head of a list of those that enter it
	visit  int32 // the latest search that saw it, or sinkSide
	toward int32 // the arc by which the search came
}

const sinkSide = math.MaxInt32

type arc struct {
	room machine.Cost
	from Node
	next int32
}

// Reset empties the network, for keys below the limit.
func (n *Network[Key]) Reset(limit int) {
	n.nodes, n.arcs, n.byKey, n.visit = n.nodes[:0], append(n.arcs[:0], arc{}, arc{}), mem.Sized(n.byKey, limit), 0
}

// Len returns the number of nodes.
func (n *Network[Key]) Len() Node { return Node(len(n.nodes)) }

// Key returns the key of v.
func (n *Network[Key]) Key(v Node) Key { return n.nodes[v].key }

// Node returns the node for key, and adds it if it is new.
func (n *Network[Key]) Node(key Key) Node {
	v := n.byKey[key]
	if int(v) >= len(n.nodes) || n.nodes[v].key != key {
		v = Node(len(n.nodes))
		n.byKey[key], mem.Push(&n.nodes).key = v, key
	}
	return v
}

// AddSupply charges cost if v is on the sink's side.
func (n *Network[Key]) AddSupply(v Node, cost machine.Cost) { n.nodes[v].excess += cost }

// AddDemand charges cost if v is on the source's side.
func (n *Network[Key]) AddDemand(v Node, cost machine.Cost) {
	n.nodes[v].excess = max(n.nodes[v].excess-cost, -Unbounded)
}

// AddArc charges cost if from is on the source's side and to on the sink's.
func (n *Network[Key]) AddArc(from, to Node, cost machine.Cost) {
	id := int32(len(n.arcs))
	n.arcs = append(n.arcs, arc{cost, from, n.nodes[to].arcs}, arc{0, to, n.nodes[from].arcs})
	n.nodes[to].arcs, n.nodes[from].arcs = id, id+1
}

// SinkSide reports where Solve put v. The sink's side is as small as a cheapest cut allows.
func (n *Network[Key]) SinkSide(v Node) bool { return n.nodes[v].visit == sinkSide }

// Solve cuts the network, and returns the work that it took. Once that passes the budget, it settles for a worse cut.
//
// Each node with demand draws on the nearest supply until it is met. If none can be reached, nothing that the search
// saw will ever reach one, so all of that is on the sink's side and no later search enters it.
func (n *Network[Key]) Solve(budget int) (work int) {
	for v := range n.Len() {
		for n.nodes[v].excess < 0 && !n.SinkSide(v) {
			if supplier := n.search(v, work < budget); supplier >= 0 {
				n.draw(supplier, v)
			} else {
				for _, seen := range n.queue {
					n.nodes[seen].visit = sinkSide
				}
			}
			work += len(n.queue)
		}
	}
	return work
}

// search goes breadth first against the arcs, and returns a node with supply, or -1.
// Unless it may draw, it only stops short of such nodes.
func (n *Network[Key]) search(start Node, mayDraw bool) Node {
	n.visit++
	nodes, arcs, visit, queue := n.nodes, n.arcs, n.visit, n.queue[:0]
	queue = append(queue, start)
	nodes[start].visit = visit
	for i := 0; i < len(queue); i++ {
		for id := nodes[queue[i]].arcs; id != 0; {
			a, via := &arcs[id], id
			id = a.next
			if a.room == 0 {
				continue
			}
			from := &nodes[a.from]
			if from.visit >= visit {
				continue
			}
			from.visit, from.toward = visit, via
			if from.excess <= 0 {
				queue = append(queue, a.from)
			} else if mayDraw {
				n.queue = queue
				return a.from
			}
		}
	}
	n.queue = queue
	return -1
}

func (n *Network[Key]) draw(supplier, sink Node) {
	amount := min(n.nodes[supplier].excess, -n.nodes[sink].excess)
	for v := supplier; v != sink; v = n.arcs[n.nodes[v].toward^1].from {
		amount = min(amount, n.arcs[n.nodes[v].toward].room)
	}
	for v := supplier; v != sink; v = n.arcs[n.nodes[v].toward^1].from {
		n.arcs[n.nodes[v].toward].room -= amount
		n.arcs[n.nodes[v].toward^1].room += amount
	}
	n.nodes[supplier].excess -= amount
	n.nodes[sink].excess += amount
}
