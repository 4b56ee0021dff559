// The generator of the tests. Most of its functions keep more values live than there are registers.
package main

import (
	"flag"
	"fmt"

	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/pass"
	"github.com/mmcloughlin/avo/reg"

	"github.com/regalloc/regalloc"
	"github.com/regalloc/regalloc/hosts/avo"
)

const live = 40

func main() {
	var level regalloc.Level
	flag.TextVar(&level, "O", level, "the level")
	flag.Parse()
	pass.Compile = avo.Compile(level)

	mix()
	vectors("SumSSE", 16, XMM, MOVOU, func(x, y Op) { PADDQ(x, y) })
	vectors("SumAVX2", 32, YMM, VMOVDQU, func(x, y Op) { VPADDQ(x, y, y) })
	vectors("SumAVX512", 64, ZMM, func(x, y Op) { VMOVDQU64(x, y) }, func(x, y Op) { VPADDQ(x, y, y) })
	gather()
	masks()
	rotate()
	addPid()
	wreck()
	Generate()
}

// mix has a loop, branches, flags that outlast reloads, partial writes, high bytes, fixed registers and a call.
func mix() {
	TEXT("Mix", 0, "func(state *[40]uint64, rounds uint64)")
	state, rounds := Mem{Base: Load(Param("state"), GP64())}, Load(Param("rounds"), GP64())
	v := make([]reg.GPVirtual, live)
	for i := range v {
		v[i] = GP64()
		MOVQ(state.Offset(8*i), v[i])
	}
	Label("loop")
	for i := range v {
		a, b, c := v[i], v[(i+7)%live], v[(i+19)%live]
		Commentf("step %d", i)
		switch skip := fmt.Sprint("skip", i); i % 8 {
		case 0:
			ADDQ(b, a)
			ADCQ(c, b)
			ADCQ(a, c)
		case 1:
			MOVB(b.As8H(), a.As8())
			MOVW(b.As16(), c.As16())
		case 2:
			MOVQ(a, reg.RAX)
			MULQ(b)
			XORQ(reg.RDX, c)
		case 3:
			CMPQ(a, b)
			JB(LabelRef(skip))
			SUBQ(c, a)
			XORQ(v[(i+1)%live], b)
			Label(skip)
		case 4:
			t := GP64()
			MOVQ(a, t)
			MOVL(t.As32(), t.As32())
			ADDQ(t, b)
		case 5:
			MOVQ(b, reg.RCX)
			ROLQ(reg.CL, a)
			t := GP64()
			XORQ(t, t)
			CMPQ(a, c)
			SETCS(t.As8H())
			ADDQ(t, c)
		case 6:
			MOVQ(a, reg.RAX)
			CMPXCHGQ(c, b)
			ADDQ(reg.RAX, a)
		case 7:
			MOVQ(a, reg.RDI)
			CALL(LabelRef("·Wreck(SB)"))
			ADDQ(reg.RDI, b)
		}
	}
	DECQ(rounds)
	JNZ(LabelRef("loop"))
	for i := range v {
		MOVQ(v[i], state.Offset(8*i))
	}
	RET()
}

// addPid sets the number of Linux's getpid before the loads that crowd it out of AX.
func addPid() {
	TEXT("AddPid", 0, "func(p *uint64)")
	p := Mem{Base: Load(Param("p"), GP64())}
	MOVQ(U32(39), reg.RAX)
	v := make([]reg.GPVirtual, live)
	for i := range v {
		v[i] = GP64()
		MOVQ(p.Offset(8*i), v[i])
	}
	SYSCALL()
	for i := range v {
		ADDQ(reg.RAX, v[i])
		MOVQ(v[i], p.Offset(8*i))
	}
	RET()
}

// rotate turns p[1:4] left p[0] times. Three turns undo each other, so the copies vanish from the loop, and leave moves on
// its exits, which need code of their own.
func rotate() {
	TEXT("Rotate", NOSPLIT, "func(p *uint64)")
	p, n, a, b, c, t := Mem{Base: Load(Param("p"), GP64())}, GP64(), GP64(), GP64(), GP64(), GP64()
	for i, v := range []Op{n, a, b, c} {
		MOVQ(p.Offset(8*i), v)
	}
	TESTQ(n, n)
	JZ(LabelRef("done"))
	Label("loop")
	for range 3 {
		MOVQ(a, t)
		MOVQ(b, a)
		MOVQ(c, b)
		MOVQ(t, c)
		DECQ(n)
		JZ(LabelRef("done"))
	}
	JMP(LabelRef("loop"))
	Label("done")
	for i, v := range []Op{a, b, c} {
		MOVQ(v, p.Offset(8+8*i))
	}
	RET()
}

// wreck adds 1 to DI, and destroys the other registers.
func wreck() {
	TEXT("Wreck", NOSPLIT|NOFRAME, "func()")
	for _, r := range []Op{
		reg.RAX, reg.RBX, reg.RCX, reg.RDX, reg.RSI, reg.R8, reg.R9, reg.R10, reg.R11, reg.R12, reg.R13,
	} {
		MOVQ(U32(99), r)
	}
	INCQ(reg.RDI)
	RET()
}

// vectors adds to each of 40 vectors the seventh after it, in order.
func vectors(name string, size int, newVector func() reg.VecVirtual, move, add func(from, to Op)) {
	TEXT(name, 0, "func(p *uint64)")
	p := Mem{Base: Load(Param("p"), GP64())}
	v := make([]reg.VecVirtual, live)
	for i := range v {
		v[i] = newVector()
		move(p.Offset(size*i), v[i])
	}
	for i := range v {
		t := newVector()
		move(v[(i+7)%live], t)
		add(t, v[i])
	}
	for i := range v {
		move(v[i], p.Offset(size*i))
	}
	if size > 16 {
		VZEROUPPER()
	}
	RET()
}

// gather sets p[i] = p[p[i]] for four elements. Its destination starts as a copy of its index, and its mask as garbage.
func gather() {
	TEXT("Gather", NOSPLIT, "func(p *uint64)")
	p, index, result, mask := Load(Param("p"), GP64()), YMM(), YMM(), YMM()
	VMOVDQU(Mem{Base: p}, index)
	VMOVDQA(index, result)
	VCMPPD(U8(15), mask, mask, mask)
	VPGATHERQQ(mask, Mem{Base: p, Index: index, Scale: 8}, result)
	VMOVDQU(result, Mem{Base: p})
	VZEROUPPER()
	RET()
}

// masks is vectors for mask registers.
func masks() {
	TEXT("SumMasks", 0, "func(p *uint64)")
	p := Mem{Base: Load(Param("p"), GP64())}
	k := make([]reg.OpmaskVirtual, live)
	for i := range k {
		k[i] = K()
		KMOVQ(p.Offset(8*i), k[i])
	}
	for i := range k {
		KADDQ(k[(i+7)%live], k[i], k[i])
	}
	for i := range k {
		KMOVQ(k[i], p.Offset(8*i))
	}
	RET()
}
