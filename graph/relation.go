package graph

import (
	"math/bits"
	"slices"
)

// MaxRegisters is the most registers in a domain.
const MaxRegisters = 64

// A Domain is a list of up to 64 registers that many nodes choose from. Domains count from 0 in order of creation.
type Domain int32

// NoDomain is the domain of a node that was made from a cost vector.
const NoDomain Domain = -1

// A Mask is a set of a domain's registers: bit i is option i+1.
type Mask uint64

// MaskOf returns the set of o alone. It is empty for Spill and NoOption.
func MaskOf(o Option) Mask { return 1 << uint32(o-1) }

// Has reports whether o is in m.
func (m Mask) Has(o Option) bool { return m&MaskOf(o) != 0 }

// First returns the lowest option in m, or Spill if m is empty.
func (m Mask) First() Option {
	if m == 0 {
		return Spill
	}
	return Option(m.Lowest() + 1)
}

// Lowest returns the index of the lowest register in m, or MaxRegisters if m is empty.
func (m Mask) Lowest() int { return bits.TrailingZeros64(uint64(m)) }

// Len returns the number of registers in m.
func (m Mask) Len() int { return bits.OnesCount64(uint64(m)) }

func firstRegisters(n int) Mask { return 1<<uint(n) - 1 }

// A RelationID is an index into [Graph.Relations].
type RelationID int32

// Reverse returns the same relation as the other end sees it.
func (r RelationID) Reverse() RelationID { return r ^ 1 }

// A Relation says what each option of a neighbour means for a node. It stands in for the matrix of an interference
// or an affinity.
type Relation struct {
	worst  int32
	same   [MaxRegisters + 1]int8
	blocks [MaxRegisters + 1]Mask
}

// Blocks returns the node's registers that the neighbour forbids by taking o.
func (r *Relation) Blocks(o Option) Mask {
	if uint32(o) > MaxRegisters {
		return 0
	}
	return r.blocks[uint32(o)]
}

// Mate returns the node's option that is the same place as the neighbour's option o, or NoOption.
func (r *Relation) Mate(o Option) Option {
	if uint32(o) > MaxRegisters {
		return NoOption
	}
	return Option(r.same[uint32(o)])
}

// Worst returns the most registers that one option of the neighbour blocks.
func (r *Relation) Worst() int32 { return r.worst }

func (r *Relation) set(theirs Option, blocks Mask, same Option) {
	r.blocks[theirs], r.same[theirs] = blocks, int8(same)
	r.worst = max(r.worst, int32(blocks.Len()))
}

// addRelation adds a relation and its reverse, in which nothing clashes and only the spills are the same place.
func (g *Graph) addRelation() RelationID {
	var r Relation
	for o := 1; o <= MaxRegisters; o++ {
		r.same[o] = int8(NoOption)
	}
	g.relations = append(g.relations, r, r)
	return RelationID(len(g.relations) - 2)
}

type domain struct {
	all       Mask
	options   int16
	worst     int32        // the most of its registers that one neighbour can block
	first     int32        // the number of its Spill among the options of all domains
	blocks    []Mask       // what each of those options blocks here
	relations []RelationID // by the neighbour's domain, plus one; 0 where they share nothing
}

// prepare gives an empty graph NoDomain, and relation 0 for domains that share nothing.
func (g *Graph) prepare() {
	if len(g.domains) == 0 {
		g.domains = append(g.domains, domain{blocks: []Mask{0}, relations: []RelationID{g.addRelation()}})
		g.domainRelations = len(g.relations)
	}
}

// AddDomain adds a domain whose registers each overlap only themselves, until SetOverlap says more.
func (g *Graph) AddDomain(registers int) Domain {
	g.prepare()
	first := len(g.domains[0].blocks)
	g.domains = append(g.domains, domain{
		all: firstRegisters(registers), options: int16(registers + 1), first: int32(first),
		blocks: make([]Mask, first), relations: make([]RelationID, len(g.domains)),
	})
	for i := range g.domains {
		d := &g.domains[i]
		d.relations, d.blocks = append(d.relations, 0), append(d.blocks, make([]Mask, registers+1)...)
	}
	var itself [MaxRegisters]Mask
	for i := range itself {
		itself[i] = 1 << i
	}
	d := Domain(len(g.domains) - 2)
	g.SetOverlap(d, d, itself[:registers], itself[:registers])
	return d
}

// SetOverlap says that register i of a overlaps the registers overlap[i] of b, and is the very same register as
// those of same[i] (one or none). It is called for each ordered pair of domains that overlap at all, a == b included,
// before their nodes are added.
func (g *Graph) SetOverlap(a, b Domain, overlap, same []Mask) {
	from, to := &g.domains[a+1], &g.domains[b+1]
	if to.relations[a+1] == 0 {
		id := g.addRelation()
		from.relations[b+1], to.relations[a+1] = id.Reverse(), id
		g.domainRelations = len(g.relations)
	}
	id := to.relations[a+1]
	r := &g.relations[id]
	for i, blocks := range overlap {
		identical := NoOption
		if same[i] != 0 {
			identical = same[i].First()
		}
		r.set(Option(i+1), blocks, identical)
		to.blocks[int(from.first)+i+1] = blocks
	}
	if a == b {
		g.relations[id.Reverse()] = *r
	}
	to.worst = max(to.worst, r.worst)
}

// Relations returns all relations, for solvers to read.
func (g *Graph) Relations() []Relation { return slices.Clip(g.relations) }

// Between returns what the registers of b's domain mean for a.
func (g *Graph) Between(a, b Node) RelationID {
	return g.domains[g.nodes[a].domain].relations[g.nodes[b].domain]
}

// RelationsOf returns what each domain means for d. The entry of domain e is at e+1.
func (g *Graph) RelationsOf(d Domain) []RelationID { return g.domains[d+1].relations }

// Worst returns the most registers of d that one neighbour from any domain can block.
func (g *Graph) Worst(d Domain) int32 { return g.domains[d+1].worst }

// Blocking returns the registers of d that a neighbour blocks by taking option o of domain e, at index first+o with
// the first of e. It says what the relations say, in one table for all domains.
func (g *Graph) Blocking(d Domain) (blocks []Mask, first int32) {
	return g.domains[d+1].blocks, g.domains[d+1].first
}
