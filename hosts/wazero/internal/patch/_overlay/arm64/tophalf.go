package arm64

// popcntExtension says how the input of a popcnt is read. wazero counts all 64 bits of its register, though the top
// half of an i32 may hold anything. Nothing else reads such a top half.
func (m *machine) popcntExtension() extMode {
	if m.adapter.session.IsStock() {
		return extModeNone
	}
	return extModeZeroExtend64
}
