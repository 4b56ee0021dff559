package text

import (
	"fmt"
	"math"
	"strconv"
	"strings"

	"github.com/regalloc/regalloc/ir"
	"github.com/regalloc/regalloc/target"
)

// Format returns a file that holds t and the functions.
func Format(t *target.Target, funcs ...*ir.Func) string {
	file := []string{FormatTarget(t)}
	for _, f := range funcs {
		file = append(file, FormatFunc(t, f))
	}
	return strings.Join(file, "\n")
}

// FormatTarget returns t written out in full, even if it is built in.
func FormatTarget(t *target.Target) string {
	d := t.Description()
	var out strings.Builder
	line := func(head string, items []string) {
		fmt.Fprintln(&out, strings.Join(append([]string{"  " + head, "="}, items...), " "))
	}
	fmt.Fprintln(&out, "target", d.Name)
	for _, c := range d.Classes {
		line(fmt.Sprint("class ", c.Name, " ", c.Size), c.Regs)
	}
	for _, whole := range d.Parts {
		line("parts "+whole.Name, whole.Regs)
	}
	for _, set := range d.Sets {
		line("set "+set.Name, set.Regs)
	}
	if len(d.Saved) > 0 {
		line("saved", d.Saved)
	}
	if len(d.Reserved) > 0 {
		line("reserved", d.Reserved)
	}
	for _, r := range d.Relations {
		var pairs []string
		for _, pair := range r.Pairs {
			pairs = append(pairs, pair.First+","+pair.Second+":"+number(pair.Cost))
		}
		line("relation "+r.Name+" "+number(r.Default), pairs)
	}
	costs := t.Costs()
	fmt.Fprintf(&out, "  cost move=%v load=%v store=%v jump=%v", costs.Move, costs.Load, costs.Store, costs.Jump)
	if costs.CanSwap {
		fmt.Fprintf(&out, " swap=%v", costs.Swap)
	}
	return out.String() + "\n"
}

func number(x float64) string {
	if math.IsInf(x, 1) {
		return "inf"
	}
	return strconv.FormatFloat(x, 'g', -1, 64)
}

// FormatFunc returns f as text. A character that a name cannot have becomes _, and if two values or two blocks would
// then have one name, all of that kind go by their numbers.
func FormatFunc(t *target.Target, f *ir.Func) string {
	p := newPrinter(t, f)
	p.print("func ", asName(f.Name()), "\n")
	for b := range ir.Block(f.NumBlocks()) {
		p.print(p.labels[b])
		p.printValues(f.Params(b), true)
		p.print(":")
		p.printBlockAttributes(b)
		for i, end := f.Insts(b); i < end; i++ {
			p.printInst(i, p.printOperand)
			p.printAttributes(i)
			if i == end-1 {
				p.printEdges(b, p.printEdge)
			}
			p.print("\n")
		}
	}
	return p.out.String()
}

// A printer has what the text form and the listing share.
type printer struct {
	out            strings.Builder
	t              *target.Target
	f              *ir.Func
	values, labels []string
}

func newPrinter(t *target.Target, f *ir.Func) *printer {
	return &printer{t: t, f: f, values: valueNames(f), labels: distinctNames(f.NumBlocks(), f.BlockName, "b")}
}

func (p *printer) print(words ...string) {
	for _, word := range words {
		p.out.WriteString(word)
	}
}

func (p *printer) printIf(ok bool, words ...string) {
	if ok {
		p.print(words...)
	}
}

func (p *printer) printBlockAttributes(b ir.Block) {
	freq, given := p.f.Freq(b)
	p.printIf(given, " [freq=", number(freq), "]")
	p.printIf(p.f.IsCold(b), " [cold]")
	p.print("\n")
}

// printInst prints the opcode amid the operands, which operand is given by their index.
func (p *printer) printInst(i ir.Inst, operand func(i ir.Inst, k int)) {
	defs := len(p.f.Defs(i))
	p.print("  ")
	for k := range defs {
		p.printIf(k > 0, ", ")
		operand(i, k)
	}
	p.printIf(defs > 0, " = ")
	p.print(asName(p.f.Opcode(i)))
	for k := range p.f.Uses(i) {
		p.printIf(k > 0, ",")
		p.print(" ")
		operand(i, defs+k)
	}
}

func (p *printer) printEdges(b ir.Block, edge func(ir.Edge)) {
	separator := " -> "
	for e, end := p.f.Edges(b); e < end; e++ {
		p.print(separator)
		edge(e)
		separator = ", "
	}
}

func (p *printer) printEdge(e ir.Edge) {
	_, to := p.f.Ends(e)
	p.print(p.labels[to])
	p.printValues(p.f.Args(e), false)
	p.printIf(p.f.IsUnsplittable(e), "!nosplit")
	p.printIf(p.f.IsComputed(e), "!computed")
}

func (p *printer) printValues(values []ir.Value, defined bool) {
	separator := "("
	for _, v := range values {
		p.print(separator)
		p.printValue(v, defined, "")
		separator = ", "
	}
	p.printIf(len(values) > 0, ")")
}

func (p *printer) printValue(v ir.Value, defined bool, constraint string) {
	declares := defined || p.f.NumDefs(v) == 0
	p.print("%", p.values[v])
	p.printIf(declares, ":", p.t.ClassName(p.f.Class(v)))
	p.printIf(constraint != "", "@", constraint)
	p.printIf(declares && p.f.IsRef(v), "!ref")
}

func (p *printer) printOperand(i ir.Inst, k int) {
	o := p.f.Operands(i)[k]
	p.printValue(o.Value, o.IsDef(), p.constraint(o))
	p.printIf(o.IsEarly(), "!early")
	p.printIf(o.IsLate(), "!late")
	p.printIf(o.IsCold(), "!cold")
}

func (p *printer) constraint(o ir.Operand) string {
	switch o.Constraint() {
	case ir.InClass:
		return ""
	case ir.InSet:
		return p.t.SetName(o.Set())
	case ir.Anywhere:
		return "any"
	case ir.OnStack:
		return "stack"
	case ir.TiedToUse:
		return "=" + strconv.Itoa(o.TiedUse())
	default:
		return o.FixedPlace().Name(p.t)
	}
}

func (p *printer) printAttributes(i ir.Inst) {
	f := p.f
	if f.HasClobbers(i) {
		p.print(" [clobber=", strings.Join(p.cover(f.Clobbers(i)), ","), "]")
	}
	if f.IsRemat(i) {
		p.print(" [remat=", number(f.RematCost(i)), "]")
	}
	if limit, given := f.MemLimit(i); given {
		p.print(" [mem=", strconv.Itoa(limit), "]")
	}
	for _, r := range f.Relations(i) {
		fmt.Fprintf(&p.out, " [relation=%s(%d,%d)]", p.t.RelationName(r.Relation), r.First, r.Second)
	}
	p.printIf(f.IsSafepoint(i), " [safepoint]")
	if scanned := f.ScannedRegs(i); !scanned.IsEmpty() {
		p.print(" [scan=", strings.Join(p.cover(scanned), ","), "]")
	}
	if first, second, ok := f.Commutative(i); ok {
		fmt.Fprintf(&p.out, " [commute=%d,%d]", first, second)
	}
	p.printIf(f.IsNoReturn(i), " [noreturn]")
	p.printIf(f.ReportsLive(i), " [live]")
}

// cover names regs by the largest of the target's sets within them, and the rest one by one.
func (p *printer) cover(regs target.RegSet) []string {
	var names []string
	var largest target.RegSet
	for s := range target.Set(p.t.NumSets()) {
		if set := p.t.SetRegs(s); set.Minus(regs).IsEmpty() && set.Len() > largest.Len() {
			names, largest = []string{p.t.SetName(s)}, set
		}
	}
	return append(names, regNames(p.t, regs.Minus(largest))...)
}
