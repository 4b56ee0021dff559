package text

import (
	"errors"
	"fmt"
	"slices"

	"github.com/regalloc/regalloc/internal/mem"
	"github.com/regalloc/regalloc/ir"
	"github.com/regalloc/regalloc/target"
)

// A funcDraft is the open function. Its memory serves each function of the file in turn.
type funcDraft struct {
	ir.Func
	line                  int
	blockLines, instLines []int
	values, labels        symbols
	classless             []int // by value: the line that first named it, until a line gives its class
	edges                 []edgeDraft
	args, params          []ir.Value
	operands              []ir.Operand
	hasEdges              bool // the last block has had its last instruction
	className             string
	class                 target.Class // the one of that name, which the next def most likely has too
}

// An edgeDraft waits for the function's end, when all labels are known.
type edgeDraft struct {
	from                   ir.Block
	to                     string
	args                   ir.Span
	line                   int
	unsplittable, computed bool
}

func (p *parser) startFunc(name string) {
	if p.target == nil {
		p.failf("func %s has no target above it", name)
	}
	f := &p.fn
	f.Reset(name)
	f.values.reset()
	f.labels.reset()
	f.line, f.className = p.line, ""
	f.blockLines, f.instLines, f.classless = f.blockLines[:0], f.instLines[:0], f.classless[:0]
	f.edges, f.args = f.edges[:0], f.args[:0]
}

func (p *parser) finishFunc() {
	f := &p.fn
	for _, e := range f.edges {
		to, ok := f.labels.find(e.to)
		if !ok {
			p.failAt(e.line, fmt.Errorf("func %s has no block %s", f.Name(), e.to))
			return
		}
		edge := f.AddEdge(e.from, ir.Block(to), f.args[e.args.Start:e.args.End]...)
		if e.unsplittable {
			f.MarkUnsplittable(edge)
		}
		if e.computed {
			f.MarkComputed(edge)
		}
	}
	for v, line := range f.classless {
		if line > 0 {
			p.failAt(line, fmt.Errorf("func %s never defines %%%s", f.Name(), f.ValueName(ir.Value(v))))
			return
		}
	}
	u := f.close()
	u.Target, u.File = p.target, p.file
	p.err = u.Locate(u.Func.Validate(p.target))
	if p.err == nil {
		p.done = u
	}
}

// close copies the function out of the draft. A giant one takes the draft's memory with it instead.
func (f *funcDraft) close() *Unit {
	const giant = 1 << 16
	u := &Unit{Line: f.line}
	f.line = 0
	if f.NumInsts() < giant {
		u.Func, u.blockLines, u.instLines = f.Clone(), slices.Clone(f.blockLines), slices.Clone(f.instLines)
		return u
	}
	taken := f.Func
	u.Func, u.blockLines, u.instLines = &taken, f.blockLines, f.instLines
	*f = funcDraft{}
	return u
}

// checkRoom stops the reading as soon as the function is past a limit, which makes its building methods return -1.
func (p *parser) checkRoom(id int32) bool {
	if id < 0 {
		p.failAt(p.line, p.fn.Validate(p.target))
	}
	return id >= 0
}

func (p *parser) parseBlock(label string) {
	f := &p.fn
	if _, twice := f.labels.find(label); twice {
		p.failf("block %s stands twice", label)
	}
	f.params = p.parseValues(f.params[:0], true)
	p.expect(':')
	b := f.NewBlock(f.params...)
	if !p.checkRoom(int32(b)) {
		return
	}
	f.labels.add(label, int32(b))
	f.NameBlock(b, label)
	f.Start(b)
	f.blockLines, f.hasEdges = append(f.blockLines, p.line), false
	for ; p.accept('['); p.expect(']') {
		switch name := p.name("freq or cold"); name {
		case "freq":
			p.expect('=')
			f.SetFreq(b, p.number())
		case "cold":
			f.MarkCold(b)
		default:
			p.failf("want freq or cold, found %.24q", name)
		}
	}
}

// parseValues appends the parameters or arguments in parentheses, if there are any.
func (p *parser) parseValues(values []ir.Value, defined bool) []ir.Value {
	if !p.accept('(') {
		return values
	}
	for more := true; more; more = p.accept(',') {
		v := p.parseValue(defined)
		if p.accept('!') {
			if mark := p.name("ref"); mark != "ref" {
				p.failf("want !ref, found !%.24s", mark)
			}
			p.fn.MarkRef(v)
		}
		values = append(values, v)
	}
	p.expect(')')
	return values
}

func (p *parser) parseValue(defined bool) ir.Value {
	f := &p.fn
	if !p.accept('%') {
		p.want("a value")
	}
	name := p.name("a value's name")
	id, known := f.values.find(name)
	if !known {
		id = int32(f.NewValue(0))
		if !p.checkRoom(id) {
			return 0
		}
		f.values.add(name, id)
		f.NameValue(ir.Value(id), name)
		f.classless = append(mem.Roomy(f.classless, 1), p.line)
	}
	if p.accept(':') {
		p.parseClass(ir.Value(id))
	} else if defined {
		p.want("a colon and the class of %" + name)
	}
	return ir.Value(id)
}

func (p *parser) parseClass(v ir.Value) {
	f := &p.fn
	if name := p.name("a class"); name != f.className {
		var known bool
		f.class, known = p.target.Class(name)
		if !known {
			p.failf("target %s has no class %s", p.target.Name(), name)
		}
		f.className = name
	}
	if f.classless[v] > 0 {
		f.classless[v] = 0
		f.SetClass(v, f.class)
	} else if f.Class(v) != f.class {
		p.failf("%%%s has the class %s above, and %s here", f.ValueName(v), p.target.ClassName(f.Class(v)), f.className)
	}
}

func (p *parser) parseEdges() {
	f := &p.fn
	for more := true; more; more = p.accept(',') {
		e := edgeDraft{from: ir.Block(f.NumBlocks() - 1), to: p.name("a label"), line: p.line}
		e.args.Start = int32(len(f.args))
		f.args = p.parseValues(f.args, false)
		e.args.End = int32(len(f.args))
		for p.accept('!') {
			switch mark := p.name("nosplit or computed"); mark {
			case "nosplit":
				e.unsplittable = true
			case "computed":
				e.computed = true
			default:
				p.failf("want !nosplit or !computed, found !%.24s", mark)
			}
		}
		f.edges = append(mem.Roomy(f.edges, 1), e)
		if len(f.edges) > ir.MaxEdges || len(f.args) > ir.MaxOperands {
			p.failAt(p.line, errors.New("the function has too many edges or arguments"))
		}
	}
	f.hasEdges = true
}
