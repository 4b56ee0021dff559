package recipes

import (
	"reflect"
	"testing"

	"github.com/regalloc/regalloc/examples/internal/amd64"
	"github.com/regalloc/regalloc/ir"
	"github.com/regalloc/regalloc/target"
)

const (
	word        = 8
	stackWords  = 1 << 10
	memoryWords = 1 << 14
	poison      = -0x2bad_2bad_2bad
)

// A machine runs emitted code until it traps, and lets Go code play the runtime with every register in its hands.
type machine struct {
	*testing.T
	a      *amd64.Assembler
	code   []byte
	memory []int64 // the stack, and then data
	used   int     // words of memory

	registers   int64 // the address of their values during a trap, by target.Reg
	resume      amd64.Label
	trap        amd64.Label
	handlers    map[amd64.Label]func() // by the label that the trap returns to
	hasReturned bool
}

const numRegisters = int(target.RSP) + 1

var rax, rsp = ir.RegPlace(target.RAX), ir.RegPlace(target.RSP)

func newMachine(t *testing.T, tgt *target.Target) *machine {
	m := &machine{T: t, a: amd64.New(tgt), memory: make([]int64, memoryWords), used: stackWords}
	m.handlers = map[amd64.Label]func(){}
	m.registers = m.data(make([]int64, numRegisters)...)
	hosts := m.data(make([]int64, numRegisters)...)
	m.resume, m.trap = m.emitSwitch(hosts, m.registers), m.emitSwitch(m.registers, hosts)
	return m
}

// emitSwitch emits a function that keeps all the registers in one table, and returns with those of another.
func (m *machine) emitSwitch(from, to int64) amd64.Label {
	a, entry := m.a, m.a.NewLabel()
	a.Bind(entry)
	a.EncodeAt("store", rax, rsp, -word)
	a.Constant(rax, from)
	for r := target.RAX + 1; r <= target.RSP; r++ {
		a.EncodeAt("store", ir.RegPlace(r), rax, word*int(r))
	}
	rcx := ir.RegPlace(target.RCX)
	a.EncodeAt("load", rcx, rsp, -word)
	a.EncodeAt("store", rcx, rax, word*int(target.RAX))
	a.Constant(rax, to)
	for r := numRegisters - 1; r >= 0; r-- { // rax is the last
		a.EncodeAt("load", ir.RegPlace(target.Reg(r)), rax, word*r)
	}
	a.Return()
	return entry
}

func addressOf(slice any) int64 { return int64(reflect.ValueOf(slice).Pointer()) }

func (m *machine) address(index int) int64 { return addressOf(m.memory) + word*int64(index) }

func (m *machine) at(address int64) *int64 { return &m.memory[(address-m.address(0))/word] }

// data returns the address of a copy of some words.
func (m *machine) data(words ...int64) int64 {
	address := m.address(m.used)
	m.used += copy(m.memory[m.used:], words)
	return address
}

func (m *machine) codeAddress(l amd64.Label) int64 { return addressOf(m.code) + int64(m.a.Offset(l)) }

func (m *machine) reg(r target.Reg) *int64 { return m.at(m.registers + word*int64(r)) }

// stack returns a word of the stack during a trap. Word 0 is where the trap returns to.
func (m *machine) stack(k int) *int64 { return m.at(*m.reg(target.RSP) + word*int64(k)) }

// place returns a register, or a slot of the compiled function's frame.
func (m *machine) place(p ir.Place) *int64 {
	if p.IsReg() {
		return m.reg(p.Reg())
	}
	return m.at(*m.reg(target.RBP) + int64(m.a.Areas[p.Area()]+p.Offset()))
}

func (m *machine) destroy(regs target.RegSet) {
	for r := range target.RBP {
		if regs.Has(r) {
			*m.reg(r) = poison
		}
	}
}

// here returns a label for the next instruction.
func (m *machine) here() amd64.Label {
	l := m.a.NewLabel()
	m.a.Bind(l)
	return l
}

// emitTrap emits code that runs the handler, and changes nothing that the handler does not.
func (m *machine) emitTrap(handler func()) {
	m.a.Call(m.trap)
	m.handlers[m.here()] = handler
}

// byAddress finds the entry of a table whose label is at an address.
func byAddress[T any](m *machine, table map[amd64.Label]T, address int64) T {
	for l, entry := range table {
		if m.codeAddress(l) == address {
			return entry
		}
	}
	m.Fatalf("nothing is recorded for the address %#x", address)
	return *new(T)
}

func argumentRegs() []target.Reg {
	return []target.Reg{target.RDI, target.RSI, target.RDX, target.RCX, target.R8, target.R9}
}

// load makes the code ready to run, and returns a function that calls it as System V does.
func (m *machine) load(entry amd64.Label) func(args ...int64) int64 {
	exit := m.here()
	m.emitTrap(func() { m.hasReturned = true })
	code, err := amd64.Load(m.a.Link())
	m.must(err)
	m.code = code
	m.Cleanup(func() { m.must(amd64.Unload(code)) })
	return func(args ...int64) int64 {
		m.Helper()
		callers := func(r target.Reg) int64 { return poison - 1 - int64(r) }
		for r := range target.RSP {
			*m.reg(r) = callers(r)
		}
		inRegs := min(len(args), len(argumentRegs()))
		for k, arg := range args[:inRegs] {
			*m.reg(argumentRegs()[k]) = arg
		}
		pushed := append([]int64{m.codeAddress(entry), m.codeAddress(exit)}, args[inRegs:]...)
		top := stackWords - len(pushed)
		copy(m.memory[top:], pushed)
		*m.reg(target.RSP) = m.address(top)
		m.runUntilItReturns()
		for r := range m.a.Target.Saved().All() {
			m.want("the caller's "+m.a.Target.RegName(r), *m.reg(r), callers(r))
		}
		return *m.reg(target.RAX)
	}
}

func (m *machine) runUntilItReturns() {
	hostStack := make([]byte, 1<<12)
	for m.hasReturned = false; !m.hasReturned; {
		amd64.Enter(&m.code[m.a.Offset(m.resume)], &hostStack[len(hostStack)-1], 0)
		byAddress(m, m.handlers, *m.stack(0))()
	}
}

func (m *machine) must(err error) {
	m.Helper()
	if err != nil {
		m.Fatal(err)
	}
}

func (m *machine) want(what string, got, want int64) {
	m.Helper()
	if got != want {
		m.Fatalf("%s is %d, want %d", what, got, want)
	}
}
