package regalloc

// Techniques is a set of the ways in which the allocator saves spill code.
type Techniques uint16

// The techniques.
const (
	ReloadPlacement   Techniques = 1 << iota // reloads go ahead of loops and into cold branches
	StoreSinking                             // a store goes into the colder branch that needs it
	LocalSplitting                           // nearby uses of a value that a solver spilled share one reload
	SpillCoalescing                          // a phi and its arguments share a slot, and are spilled together
	SlotColouring                            // values that are not live together share a slot
	Rematerialisation                        // a constant is made again, and not stored
	MemoryOperands                           // an instruction reads or writes a slot where it may
	SavedPricing                             // a callee-saved register is used only if it pays for its save
	EarlySpill                               // what no register can carry across a call is spilled before round 1
	Reassignment                             // the costliest webs are solved again, with memory as an option
)

func techniqueNames() []string {
	return []string{
		"reload-placement", "store-sinking", "local-splitting", "spill-coalescing", "slot-colouring", "remat",
		"memory-operands", "saved-pricing", "early-spill", "reassignment",
	}
}

func (t Techniques) String() string { return namesOfSet(techniqueNames(), t) }

// MarshalText returns the names of the techniques, with commas between them.
func (t Techniques) MarshalText() ([]byte, error) { return []byte(t.String()), nil }

// UnmarshalText reads a list of names with commas between them.
func (t *Techniques) UnmarshalText(text []byte) error { return parseSet(techniqueNames(), text, t) }
