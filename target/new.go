package target

import (
	"fmt"
	"maps"
	"math"
	"slices"
)

// An Error says what is wrong with a [Description].
type Error struct {
	Target string
	Kind   string // of the item: target, class, parts, set, saved, reserved, relation, cost, convention or encoding
	Item   string // its name, if it has one
	Cause  string
}

func (e *Error) Error() string {
	item := e.Kind
	if e.Item != "" {
		item += " " + e.Item
	}
	if e.Kind == "target" {
		return fmt.Sprintf("target %s: %s", e.Target, e.Cause)
	}
	return fmt.Sprintf("target %s: %s: %s", e.Target, item, e.Cause)
}

// New checks d and returns its target, or an [*Error].
func New(d Description) (*Target, error) {
	c := compiler{Target: &Target{desc: d.clone(), regs: map[string]Reg{}}}
	for _, step := range []func(){
		c.checkLimits, c.buildCosts, c.numberRegs, c.findOverlaps, c.buildClasses, c.buildSets, c.buildRelations,
		c.buildConvention, c.buildEncodings,
	} {
		step()
		if c.err != nil {
			return nil, c.err
		}
	}
	return c.Target, nil
}

// A compiler fills in a Target, and remembers the first fault.
type compiler struct {
	*Target
	kind, item string
	seen       map[[2]string]bool
	err        *Error
}

func (c *compiler) require(ok bool, format string, args ...any) {
	if !ok && c.err == nil {
		c.err = &Error{c.desc.Name, c.kind, c.item, fmt.Sprintf(format, args...)}
	}
}

// declare starts on a named item.
func (c *compiler) declare(kind, name string) {
	c.kind, c.item = kind, name
	c.require(IsName(name), "%q is not a name", name)
	c.require(!c.seen[[2]string{kind, name}], "declared twice")
	c.seen[[2]string{kind, name}] = true
}

func (c *compiler) requireCost(cost float64) {
	c.require(cost >= 0 && cost <= MaxCost, "%v is not a cost from 0 to %v", cost, MaxCost)
}

func (c *compiler) checkLimits() {
	d := c.desc
	c.seen = map[[2]string]bool{}
	c.declare("target", d.Name)
	c.require(len(d.Classes) > 0 && len(d.Classes) <= MaxClasses, "needs from 1 to %d classes", MaxClasses)
	c.require(len(d.Sets) <= MaxSets, "has more than %d sets", MaxSets)
	c.require(len(d.Relations) <= MaxRelations, "has more than %d relations", MaxRelations)
}

func (c *compiler) numberRegs() {
	for _, class := range c.desc.Classes {
		c.declare("class", class.Name)
		c.require(class.Size > 0 && class.Size <= MaxClassSize && class.Size&(class.Size-1) == 0,
			"the size must be a power of two up to %d", MaxClassSize)
		c.require(len(class.Regs) <= MaxClassRegs, "has more than %d registers", MaxClassRegs)
		c.number(class.Regs)
	}
	for _, whole := range c.desc.Parts {
		c.declare("parts", whole.Name)
		c.require(len(whole.Regs) > 0, "lists no part")
		c.number([]string{whole.Name})
		c.number(whole.Regs)
	}
}

func (c *compiler) number(names []string) {
	for i, name := range names {
		c.require(IsName(name) && name != "any" && name != "stack", "%q cannot name a register", name)
		c.require(!slices.Contains(names[:i], name), "lists %s twice", name)
		if _, known := c.regs[name]; !known {
			c.require(len(c.names) < MaxRegs, "the target has more than %d registers and parts", MaxRegs)
			c.regs[name] = Reg(len(c.names))
			c.all.Add(c.regs[name])
			c.names = append(c.names, name)
		}
		if c.err != nil {
			return
		}
	}
}

// findOverlaps takes each register down to its smallest parts. Two overlap if they share one.
func (c *compiler) findOverlaps() {
	within := make([]RegSet, len(c.names))
	for _, whole := range c.desc.Parts {
		within[c.regs[whole.Name]] = c.lookUp(whole.Regs)
	}
	for middle := range within { // Warshall's transitive closure
		for r := range within {
			if within[r].Has(Reg(middle)) {
				within[r] = within[r].Union(within[middle])
			}
		}
	}
	for r := range within {
		c.kind, c.item = "parts", c.names[r]
		if within[r].Has(Reg(r)) {
			c.require(false, "is a part of itself")
		}
		within[r].Add(Reg(r))
	}
	c.overlaps = make([]RegSet, len(c.names))
	for a := range within {
		for b := range within {
			if !within[a].Intersect(within[b]).IsEmpty() {
				c.overlaps[a].Add(Reg(b))
			}
		}
	}
}

func (c *compiler) lookUp(names []string) (set RegSet) {
	for _, name := range names {
		if r := c.lookUpOne(name); c.err == nil {
			set.Add(r)
		}
	}
	return set
}

func (c *compiler) lookUpOne(name string) Reg {
	r, ok := c.regs[name]
	c.require(ok, "unknown register %q", name)
	return r
}

func (c *compiler) buildClasses() {
	c.kind, c.item = "saved", ""
	c.saved = c.lookUp(c.desc.Saved)
	c.kind = "reserved"
	reserved := c.OverlapsAny(c.lookUp(c.desc.Reserved))
	for _, described := range c.desc.Classes {
		c.kind, c.item = "class", described.Name
		var built class
		for _, name := range described.Regs {
			if r := c.regs[name]; !reserved.Has(r) {
				built.order = append(built.order, r)
				built.members.Add(r)
			}
		}
		c.require(len(built.order) > 0, "has no register to allocate")
		c.classes, c.allocatable = append(c.classes, built), c.allocatable.Union(built.members)
	}
}

func (c *compiler) buildSets() {
	for _, set := range c.desc.Sets {
		c.declare("set", set.Name)
		_, isReg := c.regs[set.Name]
		c.require(!isReg && set.Name != "any" && set.Name != "stack", "the name is taken")
		c.sets = append(c.sets, c.lookUp(set.Regs))
	}
}

func (c *compiler) buildRelations() {
	price := func(cost float64) {
		if !math.IsInf(cost, 1) {
			c.requireCost(cost)
		}
	}
	for _, relation := range c.desc.Relations {
		c.declare("relation", relation.Name)
		price(relation.Default)
		pairs := map[[2]Reg]float64{}
		for _, p := range relation.Pairs {
			price(p.Cost)
			key := [2]Reg{c.lookUpOne(p.First), c.lookUpOne(p.Second)}
			_, twice := pairs[key]
			c.require(!twice, "lists %s and %s twice", p.First, p.Second)
			pairs[key] = p.Cost
		}
		c.relations = append(c.relations, pairs)
	}
}

func (c *compiler) buildEncodings() {
	c.kind, c.item = "encoding", ""
	c.encodings = slices.Repeat([]int{-1}, len(c.names))
	for _, name := range slices.Sorted(maps.Keys(c.desc.Encodings)) {
		c.encodings[c.lookUpOne(name)] = c.desc.Encodings[name]
	}
}
