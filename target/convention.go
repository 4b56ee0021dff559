package target

import "slices"

// A Convention says how a call passes single values. The host takes structures apart by its ABI's rules.
// Only [Assigner] and the helpers for calls in package ir read it: the allocator sees operands and clobbers.
//
// A value takes the first register of its class's list that overlaps none already taken, or else goes on the stack.
// Once one has gone on the stack, the rest of its list stays unused.
type Convention struct {
	Classes  []Passing // a class that is not listed cannot be passed
	Clobbers []string  // the registers and parts that a call destroys
	Owned    []string  // registers with a fixed meaning at a call, which a caller of another convention must set

	Positional   bool // value N can take only register N of its list
	Shadow       int  // bytes at the start of the stack area that belong to the callee
	Slot         int  // a value on the stack takes at least so many bytes, and is aligned to them
	StackResults bool // results that get no register follow the arguments on the stack
	SpillRoom    bool // last comes room for the callee to spill its register arguments
	Word         int  // the arguments, the results and that room each fill a multiple of so many bytes
}

// Passing says how the values of one class are passed.
type Passing struct {
	Class         string
	Args, Results []string
	Align         int    // on the stack, if not the class's size
	ByReference   bool   // an argument is passed as a pointer to a copy, which the host must make
	Overflow      string // a class whose registers an argument takes when its own run out; the host must convert it
}

func (c Convention) clone() Convention {
	c.Classes, c.Clobbers, c.Owned = slices.Clone(c.Classes), slices.Clone(c.Clobbers), slices.Clone(c.Owned)
	for i := range c.Classes {
		p := &c.Classes[i]
		p.Args, p.Results = slices.Clone(p.Args), slices.Clone(p.Results)
	}
	return c
}

// passing is a numbered [Passing].
type passing struct {
	*Passing      // nil if the class is not listed
	args, results []Reg
	overflow      []Reg
}

func (c *compiler) buildConvention() {
	conv := &c.desc.Convention
	c.kind, c.item = "convention", ""
	c.owned = c.lookUp(conv.Owned)
	c.clobbers = c.lookUp(conv.Clobbers).Union(c.owned)
	c.requireBytes(conv.Shadow, conv.Slot, conv.Word)
	for i := range conv.Classes {
		p := &conv.Classes[i]
		c.declare("convention", p.Class)
		c.requireBytes(p.Align)
		class := c.classNamed(p.Class)
		class.passing = passing{Passing: p, args: c.lookUpList(p.Args), results: c.lookUpList(p.Results)}
	}
	for _, p := range conv.Classes {
		c.item = p.Class
		if p.Overflow != "" {
			c.classNamed(p.Class).overflow = c.classNamed(p.Overflow).args
		}
	}
}

func (c *compiler) requireBytes(sizes ...int) {
	for _, size := range sizes {
		c.require(size >= 0 && size <= MaxClassSize, "%d is not a number of bytes from 0 to %d", size, MaxClassSize)
	}
}

func (c *compiler) classNamed(name string) *class {
	id, ok := c.Class(name)
	c.require(ok, "unknown class %q", name)
	if !ok {
		return new(class)
	}
	return &c.classes[id]
}

func (c *compiler) lookUpList(names []string) []Reg {
	regs := make([]Reg, len(names))
	for i, name := range names {
		regs[i] = c.lookUpOne(name)
	}
	return regs
}

// HasConvention reports whether t says how to call. A target that was read from text does not.
func (t *Target) HasConvention() bool {
	return len(t.desc.Convention.Classes) > 0 || !t.clobbers.IsEmpty()
}

// Owned returns the registers of [Convention.Owned].
func (t *Target) Owned() RegSet { return t.owned }

// CallClobbers returns the registers and parts in which a caller can keep nothing across a call: those that the callee
// destroys, and those that its convention owns.
func (t *Target) CallClobbers() RegSet { return t.clobbers }
