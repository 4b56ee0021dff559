// Package graph holds a partitioned Boolean quadratic problem (PBQP).
package graph

import "context"

// A Cost is a price in whole units.
type Cost int64

// Inf is the cost of what is forbidden.
const Inf Cost = 1 << 61

// A Node is a variable of the problem. Nodes count from 0 in order of creation.
type Node int32

// An Option is one of a node's choices.
type Option int32

// Spill is the option that takes no register. Option i+1 is register i of the node's domain.
const Spill Option = 0

// A Domain is a list of up to 64 registers that many nodes choose from. Domains count from 0 in order of creation.
type Domain int32

// A Mask is a set of a domain's registers: bit i is option i+1.
type Mask uint64

// A Matrix is a dense table of costs that many edges can share.
type Matrix int32

// A Graph is a problem. The zero value is empty.
type Graph struct{}

// Reset removes all nodes, edges and matrices, and keeps the domains and the memory.
func (g *Graph) Reset() {}

// AddDomain adds a domain whose registers each overlap only themselves, until SetOverlap says more.
func (g *Graph) AddDomain(registers int) Domain { return 0 }

// SetOverlap says that register i of a overlaps the registers overlap[i] of b, and is the very same register as
// those of same[i] (one or none). It is called for each ordered pair of domains that overlap at all, a == b included.
func (g *Graph) SetOverlap(a, b Domain, overlap, same []Mask) {}

// AddRegisterNode adds a node whose allowed registers cost nothing, with an interference edge to each of the distinct
// earlier nodes in live, which it copies.
func (g *Graph) AddRegisterNode(d Domain, allowed Mask, spill Cost, live []Node) Node { return 0 }

// NumNodes returns the number of nodes.
func (g *Graph) NumNodes() int { return 0 }

// Allowed returns the registers that n may take.
func (g *Graph) Allowed(n Node) Mask { return 0 }

// Restrict forbids n every register outside allowed.
func (g *Graph) Restrict(n Node, allowed Mask) {}

// AddCost adds c, which may be Inf, to one option of n.
func (g *Graph) AddCost(n Node, o Option, c Cost) {}

// Prefer adds weight to every option of n but o.
func (g *Graph) Prefer(n Node, o Option, weight Cost) {}

// AddAffinity charges weight unless a and b take the same register or both spill. The two are distinct, but may
// interfere or have an affinity already.
func (g *Graph) AddAffinity(a, b Node, weight Cost) {}

// AddMatrix copies and interns a table of costs, given row by row, spill options included.
func (g *Graph) AddMatrix(rows, cols int, costs []Cost) Matrix { return 0 }

// AddMatrixEdge charges scale times m[option of a][option of b].
func (g *Graph) AddMatrixEdge(a, b Node, m Matrix, scale Cost) {}

// A Solver gives each node of a graph an option.
type Solver interface {
	// Select returns an option for each node, in the solver's own memory. If every node may spill and no edge forbids
	// a spill, the selection has a finite cost. It fails with ErrBudget, with the context's error, or on a broken
	// invariant.
	Select(ctx context.Context, g *Graph) ([]Option, error)
}
