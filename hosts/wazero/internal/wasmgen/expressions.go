package wasmgen

import "math/bits"

// risk is how many operators are kept from trapping for each one that is not.
const risk = 150

func (f *function) expressions(types []valueType, depth int) {
	for _, t := range types {
		f.expression(t, depth)
	}
}

// expression leaves one value of type t on the stack.
func (f *function) expression(t valueType, depth int) {
	switch choice := f.IntN(20); {
	case depth <= 0 || choice < 3 || len(f.operators[t]) == 0:
		f.leaf(t)
	case choice == 3:
		f.expressions([]valueType{t, t}, depth-1)
		f.condition(depth - 1)
		f.op(opSelect)
	case choice == 4:
		f.condition(depth - 1)
		f.op(opIf, int(t))
		f.expression(t, depth-1)
		f.op(opElse)
		f.expression(t, depth-1)
		f.op(opEnd)
	case choice == 5 && t == v128:
		f.expressions([]valueType{t, t}, depth-1)
		f.op(opShuffle)
		for range 16 {
			f.unsigned(f.IntN(32))
		}
	default:
		f.apply(pick(f.module, f.operators[t]...), depth-1)
	}
}

func (f *function) leaf(t valueType) {
	local, found := f.variableOf(t, f.variables)
	switch choice := f.IntN(10); {
	case choice < 6 && found:
		f.op(opLocalGet, local)
	case choice == 6:
		f.op(opGlobalGet, f.globalOf(t))
	case choice < 9 && t == i32:
		f.signExtendedLoad(f.IntN(addressTable))
	default:
		f.constant(t, f.bits(t), f.bits(t))
	}
}

func (f *function) globalOf(t valueType) int { return fuelGlobal + 1 + int(i32-t) }

// signExtendedLoad makes an i32 with a dirty top half if it is negative: wazero extends it to 64 bits.
func (f *function) signExtendedLoad(address int) {
	f.i32(0)
	f.op(opI32Load16S, 0, address)
}

// condition leaves an i32 that is zero about as often as not.
func (f *function) condition(depth int) {
	f.expression(i32, depth)
	switch f.IntN(4) {
	case 0:
		f.i32(1 << f.IntN(3))
		f.op(opI32And)
	case 1:
		f.expression(i32, depth)
		f.op(opI32GtS)
	case 2:
		f.op(opI32Eqz)
	}
}

func (f *function) apply(o operator, depth int) {
	if o.bytes > 0 {
		f.address(depth)
	}
	for k, t := range o.inputs {
		f.input(t, o.trait, k, depth)
	}
	f.op(o.code)
	if o.bytes > 0 {
		f.unsigned(bits.TrailingZeros(uint(o.bytes)), o.bytes*pick(f.module, 0, 0, 1, f.IntN(16)))
	}
	if o.lanes > 0 {
		f.unsigned(f.IntN(o.lanes))
	}
	switch o.trait {
	case makesNaN32:
		f.clearNaNLanes(opF32x4Eq)
	case makesNaN64:
		f.clearNaNLanes(opF64x2Eq)
	}
}

// input leaves the input at that position of an operator with that trait.
func (f *function) input(t valueType, trait trait, position, depth int) {
	if trait == truncates && !f.oneIn(risk) {
		f.masked(1<<30-1, depth)
		f.op(map[valueType]opcode{f32: opF32ConvertI32U, f64: opF64ConvertI32U}[t])
		return
	}
	f.expression(t, depth)
	switch {
	case trait == showsNaN:
		f.hideNaN(t)
	case trait == divides && position == 1 && !f.oneIn(risk):
		f.constant(t, 1, 0)
		f.op(map[valueType]opcode{i32: opI32Or, i64: opI64Or}[t])
	}
}

// masked leaves an i32 that has no bits but those of the mask.
func (f *function) masked(mask, depth int) {
	f.expression(i32, depth)
	f.i32(mask)
	f.op(opI32And)
}

// address uses the pointers again and again, since wazero checks the bounds of each only once.
func (f *function) address(depth int) {
	switch {
	case !f.isHuge && f.oneIn(risk):
		f.i32(-16 * f.IntN(4))
	case f.oneIn(3):
		f.masked((scratchBytes-1)&^15, depth)
	default:
		f.op(opLocalGet, pick(f.module, f.pointers...))
	}
}

func (f *function) newAddress() {
	if f.oneIn(3) {
		f.i32(f.safeAddress())
	} else {
		f.signExtendedLoad(addressTable + 2*f.IntN(addresses))
	}
}

// hideNaN turns the value on the stack into zero if it is a scalar NaN.
func (f *function) hideNaN(t valueType) {
	equal, isFloat := map[valueType]opcode{f32: opF32Eq, f64: opF64Eq}[t]
	if !isFloat {
		return
	}
	f.op(opLocalTee, f.spares[t])
	f.constant(t, 0, 0)
	f.compareSpareWithItself(t, equal)
	f.op(opSelect)
}

func (f *function) clearNaNLanes(equal opcode) {
	f.op(opLocalTee, f.spares[v128])
	f.compareSpareWithItself(v128, equal)
	f.op(opV128And)
}

func (f *function) compareSpareWithItself(t valueType, equal opcode) {
	f.op(opLocalGet, f.spares[t])
	f.op(opLocalGet, f.spares[t])
	f.op(equal)
}
