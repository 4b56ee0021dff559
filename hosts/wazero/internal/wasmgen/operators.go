package wasmgen

import "slices"

// An operator is an instruction that takes values and does not branch.
type operator struct {
	code   opcode
	result valueType // or none
	inputs []valueType
	trait  trait
	bytes  int // how many it reads or writes, at an address that comes before its inputs
	lanes  int // how many its immediate chooses from
}

const none valueType = 0

// A trait is what must be done about an operator, for a module to run on and to have one right outcome.
type trait uint8

const (
	plain      trait = iota
	divides          // traps on a zero
	truncates        // traps on a float that is out of range
	showsNaN         // lets the bits of a scalar NaN be seen, which are not specified
	makesNaN32       // makes such NaNs in a vector
	makesNaN64
)

// A family is the operators that differ only in their codes.
type family struct {
	operator
	codes []opcode
}

func of(result valueType, inputs ...valueType) family {
	return family{operator: operator{result: result, inputs: inputs}}
}

// at adds opcodes, each with the prefix.
func (f family) at(prefix opcode, codes ...opcode) family {
	for _, code := range codes {
		f.codes = append(f.codes, prefix|code)
	}
	return f
}

// from adds a run of opcodes.
func (f family) from(first, last opcode) family {
	for code := first; code <= last; code++ {
		f.codes = append(f.codes, code)
	}
	return f
}

func (f family) that(t trait) family { f.trait = t; return f }

func (f family) moving(bytes int) family { f.bytes = bytes; return f }

func (f family) inLanes(lanes int) family { f.lanes = lanes; return f }

var integerFamilies = []family{
	of(i32, i32).at(0, 0x45, 0x67, 0x68, 0x69, 0xc0, 0xc1),
	of(i32, i32, i32).from(0x46, 0x4f).from(0x6a, 0x6c).from(0x71, 0x78),
	of(i32, i32, i32).from(0x6d, 0x70).that(divides),
	of(i32, i64).at(0, 0x50, 0xa7),
	of(i32, i64, i64).from(0x51, 0x5a),
	of(i64, i32).at(0, 0xac, 0xad),
	of(i64, i64).from(0x79, 0x7b).from(0xc2, 0xc4),
	of(i64, i64, i64).from(0x7c, 0x7e).from(0x83, 0x8a),
	of(i64, i64, i64).from(0x7f, 0x82).that(divides),

	of(i32).at(0, 0x2c, 0x2d).moving(1), of(i32).at(0, 0x2e, 0x2f).moving(2), of(i32).at(0, 0x28).moving(4),
	of(i64).at(0, 0x30, 0x31).moving(1), of(i64).at(0, 0x32, 0x33).moving(2), of(i64).at(0, 0x34, 0x35).moving(4),
	of(i64).at(0, 0x29).moving(8),
	of(none, i32).at(0, 0x3a).moving(1), of(none, i32).at(0, 0x3b).moving(2), of(none, i32).at(0, 0x36).moving(4),
	of(none, i64).at(0, 0x3c).moving(1), of(none, i64).at(0, 0x3d).moving(2), of(none, i64).at(0, 0x3e).moving(4),
	of(none, i64).at(0, 0x37).moving(8),
}

var floatFamilies = []family{
	of(i32, f32, f32).from(0x5b, 0x60), of(i32, f64, f64).from(0x61, 0x66),
	of(f32, f32).from(0x8b, 0x91), of(f32, f32, f32).from(0x92, 0x97), of(f32, f32, f32).at(0, 0x98).that(showsNaN),
	of(f64, f64).from(0x99, 0x9f), of(f64, f64, f64).from(0xa0, 0xa5), of(f64, f64, f64).at(0, 0xa6).that(showsNaN),

	of(i32, f32).at(0, 0xa8, 0xa9).that(truncates), of(i32, f64).at(0, 0xaa, 0xab).that(truncates),
	of(i64, f32).at(0, 0xae, 0xaf).that(truncates), of(i64, f64).at(0, 0xb0, 0xb1).that(truncates),
	of(i32, f32).at(misc, 0, 1), of(i32, f64).at(misc, 2, 3), of(i64, f32).at(misc, 4, 5), of(i64, f64).at(misc, 6, 7),
	of(f32, i32).at(0, 0xb2, 0xb3, 0xbe), of(f32, i64).at(0, 0xb4, 0xb5), of(f32, f64).at(0, 0xb6),
	of(f64, i32).at(0, 0xb7, 0xb8), of(f64, i64).at(0, 0xb9, 0xba, 0xbf), of(f64, f32).at(0, 0xbb),
	of(i32, f32).at(0, 0xbc).that(showsNaN), of(i64, f64).at(0, 0xbd).that(showsNaN),

	of(f32).at(0, 0x2a).moving(4), of(none, f32).at(0, 0x38).moving(4).that(showsNaN),
	of(f64).at(0, 0x2b).moving(8), of(none, f64).at(0, 0x39).moving(8).that(showsNaN),
}

var vectorFamilies = []family{
	of(v128, v128).at(simd, 77, 96, 97, 98, 128, 129, 160, 161, 192, 193).from(simd|124, simd|127).
		from(simd|135, simd|138).from(simd|167, simd|170).from(simd|199, simd|202).from(simd|248, simd|255),
	of(v128, v128, v128).at(simd, 14, 101, 102, 123, 130, 133, 134, 174, 177, 206, 209).from(simd|35, simd|76).
		from(simd|78, simd|81).from(simd|110, simd|115).from(simd|118, simd|121).from(simd|142, simd|147).
		from(simd|149, simd|153).from(simd|155, simd|159).from(simd|181, simd|186).from(simd|188, simd|191).
		from(simd|213, simd|223),
	of(v128, v128, v128, v128).at(simd, 82),
	of(v128, v128, i32).at(simd, 107, 108, 109, 139, 140, 141, 171, 172, 173, 203, 204, 205),
	of(i32, v128).at(simd, 83, 99, 100, 131, 132, 163, 164, 195, 196),

	of(v128, v128).at(simd, 94, 103, 104, 105, 106, 224, 225, 227).that(makesNaN32),
	of(v128, v128).at(simd, 95, 116, 117, 122, 148, 236, 237, 239).that(makesNaN64),
	of(v128, v128, v128).from(simd|228, simd|235).that(makesNaN32),
	of(v128, v128, v128).from(simd|240, simd|247).that(makesNaN64),

	of(v128, i32).at(simd, 15, 16, 17), of(v128, i64).at(simd, 18),
	of(v128, f32).at(simd, 19).that(showsNaN), of(v128, f64).at(simd, 20).that(showsNaN),
	of(i32, v128).at(simd, 21, 22).inLanes(16), of(v128, v128, i32).at(simd, 23).inLanes(16),
	of(i32, v128).at(simd, 24, 25).inLanes(8), of(v128, v128, i32).at(simd, 26).inLanes(8),
	of(i32, v128).at(simd, 27).inLanes(4), of(v128, v128, i32).at(simd, 28).inLanes(4),
	of(i64, v128).at(simd, 29).inLanes(2), of(v128, v128, i64).at(simd, 30).inLanes(2),
	of(f32, v128).at(simd, 31).inLanes(4), of(v128, v128, f32).at(simd, 32).inLanes(4).that(showsNaN),
	of(f64, v128).at(simd, 33).inLanes(2), of(v128, v128, f64).at(simd, 34).inLanes(2).that(showsNaN),

	of(v128).at(simd, 7).moving(1), of(v128).at(simd, 8).moving(2), of(v128).at(simd, 9, 92).moving(4),
	of(v128).at(simd, 10, 93).from(simd|1, simd|6).moving(8),
	of(v128).at(simd, 0).moving(16), of(none, v128).at(simd, 11).moving(16),
}

// laneFamilies load and store one lane.
func laneFamilies() (families []family) {
	for k := range opcode(4) {
		families = append(families,
			of(v128, v128).at(simd, 84+k).moving(1<<k).inLanes(16>>k),
			of(none, v128).at(simd, 88+k).moving(1<<k).inLanes(16>>k))
	}
	return families
}

// atomicFamilies come in rows of seven widths: load, store, add, sub, and, or, xor, xchg and cmpxchg.
func atomicFamilies() (families []family) {
	types, sizes := []valueType{i32, i64, i32, i32, i64, i64, i64}, []int{4, 8, 1, 2, 1, 2, 4}
	for k, t := range types {
		width := atomic | opcode(0x10+k)
		families = append(families,
			of(t).at(0, width).moving(sizes[k]), of(none, t).at(0, width+7).moving(sizes[k]),
			of(t, t).at(0, width+14, width+21, width+28, width+35, width+42, width+49).moving(sizes[k]),
			of(t, t, t).at(0, width+56).moving(sizes[k]))
	}
	return families
}

// A repertoire lists operators by their result.
type repertoire map[valueType][]operator

func repertoireOf(families ...[]family) repertoire {
	r := repertoire{}
	for _, f := range slices.Concat(families...) {
		for _, f.code = range f.codes {
			r[f.result] = append(r[f.result], f.operator)
		}
	}
	return r
}

// repertoires are what a function draws from. With all in one, integer code would never run short of registers.
var repertoires = []repertoire{
	repertoireOf(integerFamilies),
	repertoireOf(integerFamilies, floatFamilies),
	repertoireOf(integerFamilies, atomicFamilies()),
	repertoireOf(integerFamilies, floatFamilies, vectorFamilies, laneFamilies()),
	repertoireOf(integerFamilies, floatFamilies, vectorFamilies, laneFamilies(), atomicFamilies()),
}
