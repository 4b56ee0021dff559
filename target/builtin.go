package target

import "strings"

// Builtin returns the built-in target of that name.
func Builtin(name string) (*Target, bool) {
	if name != "amd64-sysv" {
		return nil, false
	}
	return AMD64SysV(), true
}

// AMD64SysV returns x86-64 under the System V ABI.
func AMD64SysV() *Target {
	const xmm = "xmm0 xmm1 xmm2 xmm3 xmm4 xmm5 xmm6 xmm7 xmm8 xmm9 xmm10 xmm11 xmm12 xmm13 xmm14 xmm15"
	t, _ := New(Description{
		Name: "amd64-sysv",
		Classes: []ClassDescription{
			{"gpr", 8, strings.Fields("rax rcx rdx rsi rdi r8 r9 r10 r11 rbx r12 r13 r14 r15")},
			{"xmm", 16, strings.Fields(xmm)},
		},
		Sets:  []Group{{"volatile", strings.Fields("rax rcx rdx rsi rdi r8 r9 r10 r11 " + xmm)}},
		Saved: strings.Fields("rbx r12 r13 r14 r15"),
		Costs: DefaultCosts(),
	})
	return t
}
