package mem

// Bit returns 1 for true and 0 for false, with no branch. Whether a value is in a register is close to random from one
// to the next, so the loops over all values compute with it and do not test it:
//
//	list[n] = x
//	n += mem.Bit(wanted(x))
func Bit(b bool) int {
	if b {
		return 1
	}
	return 0
}

// And is a && b with no branch.
func And(a, b bool) bool { return Bit(a)&Bit(b) != 0 }

// Or is a || b with no branch.
func Or(a, b bool) bool { return Bit(a)|Bit(b) != 0 }
