package ir

// A Site is where in the host's code the edits of an edge go.
type Site uint8

// The sites.
const (
	BeforeLast Site = iota // before the block's last instruction: a plain jump, with no operand or attribute
	AtStart                // at the start of the next block, which has no other way in
	AfterLast              // between the last instruction and the jump to the one block that follows it
	NewBlock               // in a block of their own, since the edge is critical
	NoSite                 // the edge is computed and its block has other ways in, so it has no edits
)

// Site returns where the edits of e go.
func (f *Func) Site(e Edge) Site {
	from, to := &f.blocks[f.edges[e].from], &f.blocks[f.edges[e].to]
	last := from.insts.End - 1
	in, only := &f.insts[last], from.edges.Len() == 1
	switch {
	case f.edges[e].computed && to.preds > 1:
		return NoSite
	case f.edges[e].computed:
		return AtStart
	case only && in.flags == 0 && in.marks == 0 && in.defs+in.uses == 0 && last != f.blocks[0].insts.Start:
		return BeforeLast
	case to.preds == 1:
		return AtStart
	case only:
		return AfterLast
	default:
		return NewBlock
	}
}

// IsSealed reports whether e can have no edits: it is unsplittable, and they would need code between its blocks.
//
// A value that the last instruction defines can cross such an edge only as an argument, from a
// fixed register that is the same on each sealed edge to that block. Parameters that it is passed to together get
// equal arguments on every other edge too. Sealed edges between the same two blocks pass the same arguments.
func (f *Func) IsSealed(e Edge) bool { return f.edges[e].unsplittable && f.Site(e) >= AfterLast }
