package cfg

import "github.com/regalloc/regalloc/internal/mem"

// preorder is a block's position in the depth-first search.
type preorder int32

// A TreeNode is a block in the dominator tree. The blocks that it dominates are numbered from Enter up to Exit.
type TreeNode struct {
	Parent      BlockID
	Jump        BlockID // an ancestor, spaced so that any search toward the root takes logarithmic time (Myers)
	Enter, Exit int32
	depth       int32
}

// Contains reports whether n dominates the block whose Enter is number.
func (n *TreeNode) Contains(number int32) bool { return n.Enter <= number && number < n.Exit }

type dominators struct {
	numbers []preorder // by BlockID

	// By preorder:
	parents, semi, best, ancestor []preorder
	path                          []preorder
}

// Dominates reports whether every path to b passes through a.
func (g *Graph) Dominates(a, b BlockID) bool { return g.Tree[a].Contains(g.Tree[b].Enter) }

// findDominators is Georgiadis's Semi-NCA algorithm, with jump pointers so that no shape makes it quadratic.
func (g *Builder) findDominators() {
	n := len(g.Blocks)
	g.numbers = mem.Sized(g.numbers, n)
	for i, b := range g.found {
		g.numbers[g.IDs[b]] = preorder(i)
	}
	g.findSemidominators()
	tree := mem.Sized(g.Tree, n)
	tree[0] = TreeNode{Exit: 1}
	for w := 1; w < n; w++ {
		parent := g.IDs[g.found[g.parents[w]]]
		for g.numbers[parent] > g.semi[w] {
			if jump := tree[parent].Jump; g.numbers[jump] > g.semi[w] {
				parent = jump
			} else {
				parent = tree[parent].Parent
			}
		}
		above := &tree[parent]
		node := TreeNode{Parent: parent, Jump: parent, Exit: 1, depth: above.depth + 1}
		if far := &tree[above.Jump]; above.depth-far.depth == far.depth-tree[far.Jump].depth {
			node.Jump = far.Jump
		}
		tree[g.IDs[g.found[w]]] = node
	}
	// Exit holds the size of each subtree, and Enter its offset within its parent's, until both are made absolute.
	for b := n - 1; b > 0; b-- {
		above := &tree[tree[b].Parent]
		tree[b].Enter = above.Exit
		above.Exit += tree[b].Exit
	}
	for b := 1; b < n; b++ {
		tree[b].Enter += tree[tree[b].Parent].Enter
		tree[b].Exit += tree[b].Enter
	}
	g.Tree = tree
}

func (g *Builder) findSemidominators() {
	n := len(g.Blocks)
	g.semi, g.best = mem.Sized(g.semi, n), mem.Sized(g.best, n)
	g.ancestor = append(g.ancestor[:0], g.parents...)
	for w := preorder(n - 1); w > 0; w-- {
		semi := g.parents[w]
		if in := g.In(g.IDs[g.found[w]]); len(in) > 1 {
			for i := range in {
				v := g.numbers[in[i].From]
				if v > w {
					v = g.lowestAbove(v, w)
				}
				semi = min(semi, v)
			}
		}
		g.semi[w], g.best[w] = semi, semi
	}
}

// lowestAbove returns the lowest semidominator among v and its ancestors after w, and compresses that path.
func (d *dominators) lowestAbove(v, w preorder) preorder {
	d.path = d.path[:0]
	for u := v; d.ancestor[u] > w; u = d.ancestor[u] {
		d.path = append(d.path, u)
	}
	for i := len(d.path) - 1; i >= 0; i-- {
		u := d.path[i]
		above := d.ancestor[u]
		d.best[u], d.ancestor[u] = min(d.best[u], d.best[above]), d.ancestor[above]
	}
	return d.best[v]
}
