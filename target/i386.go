package target

import "strings"

// The general registers of the 386 target, in order of preference. These are IDs: see [Target.Encoding].
const (
	EAX Reg = iota
	ECX
	EDX
	EBX
	ESI
	EDI
	EBP
	ESP
)

// I386 returns 386: 32-bit x86 with SSE2, under the System V ABI. It reserves esp and ebp, and its set bytes holds
// the registers that have a low byte. A float is returned on the x87 stack, which is the host's to manage.
func I386() *Target { return known("386") }

func i386() Description {
	xmm := Range("xmm", 0, 7)
	return Description{
		Classes: []ClassDescription{
			GPR: {"gpr", 4, strings.Fields("eax ecx edx ebx esi edi ebp esp")},
			F64: {"f64", 8, xmm}, F32: {"f32", 4, xmm}, V128: {"xmm", 16, xmm},
		},
		Sets:      []Group{{"bytes", strings.Fields("eax ecx edx ebx")}},
		Saved:     strings.Fields("ebx esi edi ebp"),
		Reserved:  []string{"esp", "ebp"},
		Encodings: encodings(strings.Fields("eax ecx edx ebx esp ebp esi edi"), xmm),
		Convention: Convention{
			Classes: []Passing{
				{Class: "gpr", Results: []string{"eax", "edx"}},
				{Class: "f64", Align: 4},
				{Class: "f32"},
				{Class: "xmm", Args: xmm[:3], Results: xmm[:1]},
			},
			Clobbers: append([]string{"eax", "ecx", "edx"}, xmm...),
			Slot:     4,
		},
	}
}
