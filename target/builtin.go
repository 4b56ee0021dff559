package target

import (
	"slices"
	"strconv"
)

// The classes of the built-in targets. Each has the first three, all but riscv64 have V128, those for amd64 and
// arm64 have the narrow integers, and only those for amd64 have the rest. Classes of one register file differ in how
// many bytes they take on the stack.
const (
	GPR  Class = iota // gpr: an integer or a pointer as wide as a general register
	F64               // f64
	F32               // f32
	V128              // a 128-bit vector: xmm on x86, v128 on Arm
	I32               // i32
	I16               // i16
	I8                // i8
	YMM               // ymm: a 256-bit vector
	ZMM               // zmm: a 512-bit vector
	Mask              // mask: an AVX-512 mask
)

// Volatile is the set of each built-in target that a call destroys.
const Volatile Set = 0

func builtins() []builtin {
	return []builtin{
		{"amd64-sysv", amd64SysV}, {"amd64-windows", amd64Windows}, {"amd64-go", amd64Go},
		{"arm64-aapcs", arm64AAPCS}, {"arm64-apple", arm64Apple}, {"arm64-go", arm64Go},
		{"riscv64", riscv64}, {"386", i386}, {"arm", arm},
	}
}

type builtin struct {
	name     string
	describe func() Description
}

// BuiltinNames returns the names that [Builtin] knows.
func BuiltinNames() (names []string) {
	for _, b := range builtins() {
		names = append(names, b.name)
	}
	return names
}

// Builtin returns the built-in target of that name. The targets of one architecture give their classes and registers
// the same IDs, so a function for one can call by the convention of another.
func Builtin(name string) (*Target, bool) {
	for _, b := range builtins() {
		if b.name == name {
			d := b.describe()
			d.Name, d.Costs = name, DefaultCosts()
			volatile := slices.Concat(d.Convention.Clobbers, d.Convention.Owned)
			d.Sets = slices.Insert(d.Sets, int(Volatile), Group{"volatile", volatile})
			t, err := New(d)
			return t, err == nil
		}
	}
	return nil, false
}

func known(name string) *Target {
	t, _ := Builtin(name)
	return t
}

// Range returns the names from prefix+first to prefix+last, such as x0 to x7.
func Range(prefix string, first, last uint8) (names []string) {
	for n := int(first); n <= int(last); n++ {
		names = append(names, prefix+strconv.Itoa(n))
	}
	return names
}

// encodings numbers each register by its position in its file.
func encodings(files ...[]string) map[string]int {
	numbers := map[string]int{}
	for _, file := range files {
		for n, name := range file {
			numbers[name] = n
		}
	}
	return numbers
}

// classes64 returns the classes that amd64 and arm64 both have.
func classes64(integers, floats []string, vector ClassDescription) []ClassDescription {
	return []ClassDescription{
		GPR: {"gpr", 8, integers}, F64: {"f64", 8, floats}, F32: {"f32", 4, floats}, V128: vector,
		I32: {"i32", 4, integers}, I16: {"i16", 2, integers}, I8: {"i8", 1, integers},
	}
}

// passScalars passes the scalar classes of [classes64], the integers like one and the floats like the other.
func passScalars(integers, floats Passing) (all []Passing) {
	for _, integers.Class = range []string{"gpr", "i32", "i16", "i8"} {
		all = append(all, integers)
	}
	for _, floats.Class = range []string{"f64", "f32"} {
		all = append(all, floats)
	}
	return all
}

// goConvention is Go's internal ABI, which saves no register and returns results as it passes arguments.
func goConvention(integers, floats, clobbers []string, owned ...string) Convention {
	return Convention{
		Classes:  passScalars(Passing{Args: integers, Results: integers}, Passing{Args: floats, Results: floats}),
		Clobbers: clobbers, Owned: owned, StackResults: true, SpillRoom: true, Word: 8,
	}
}
