package ir

// A revision guards the memory that two Funcs share once one is copied by value. The first of them to change keeps the
// memory, and the other is stale from then on: its tables no longer agree with each other.
type revision struct {
	own    uint  // the changes that this Func has seen
	latest *uint // the changes to its memory
}

func (r *revision) isStale() bool { return r.latest != nil && *r.latest != r.own }

// advance counts a change that is about to be made, or returns false if none may be.
func (r *revision) advance() bool {
	if r.latest == nil {
		r.latest = new(uint)
	}
	if *r.latest != r.own {
		return false
	}
	r.own++
	*r.latest = r.own
	return true
}
