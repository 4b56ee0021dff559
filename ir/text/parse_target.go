package text

import (
	"cmp"
	"errors"
	"fmt"

	"github.com/regalloc/regalloc/target"
)

type targetDraft struct {
	target.Description
	line  int
	lines map[targetItem]int
}

// A targetItem is what a [target.Error] blames.
type targetItem struct{ kind, name string }

func (p *parser) startTarget(name string) {
	p.draft = &targetDraft{Description: target.Description{Name: name}, line: p.line, lines: map[targetItem]int{}}
}

func (p *parser) parseTargetLine(kind string) {
	d, name := p.draft, ""
	switch kind {
	case "class":
		name = p.name("the class's name")
		d.Classes = append(d.Classes, target.ClassDescription{Name: name, Size: p.wholeNumber(), Regs: p.names()})
	case "parts":
		name = p.name("a register")
		d.Parts = append(d.Parts, target.Group{Name: name, Regs: p.names()})
	case "set":
		name = p.name("the set's name")
		d.Sets = append(d.Sets, target.Group{Name: name, Regs: p.names()})
	case "saved":
		d.Saved = append(d.Saved, p.names()...)
	case "reserved":
		d.Reserved = append(d.Reserved, p.names()...)
	case "relation":
		name = p.name("the relation's name")
		d.Relations = append(d.Relations, target.RelationDescription{Name: name, Default: p.number(), Pairs: p.parsePairs()})
	case "cost":
		p.parseCosts(&d.Costs)
	default:
		p.failf("want class, parts, set, saved, reserved, relation, cost or func, found %.24q", kind)
	}
	d.lines[targetItem{kind, name}] = p.line
}

func (p *parser) parsePairs() (pairs []target.PairCost) {
	for p.expect('='); !p.atEnd(); {
		first := p.name("a register")
		p.expect(',')
		second := p.name("a register")
		p.expect(':')
		pairs = append(pairs, target.PairCost{First: first, Second: second, Cost: p.number()})
	}
	return pairs
}

func (p *parser) parseCosts(c *target.Costs) {
	costs := map[string]*float64{"move": &c.Move, "load": &c.Load, "store": &c.Store, "jump": &c.Jump, "swap": &c.Swap}
	for !p.atEnd() {
		name := p.name("a cost's name")
		if costs[name] == nil {
			p.failf("want move, load, store, jump or swap, found %.24q", name)
			return
		}
		p.expect('=')
		*costs[name] = cmp.Or(p.number(), target.Free)
		c.CanSwap = c.CanSwap || name == "swap"
	}
}

func (p *parser) finishTarget() {
	d := p.draft
	p.draft = nil
	if len(d.lines) == 0 {
		var known bool
		p.target, known = target.Builtin(d.Name)
		if !known {
			p.failAt(d.line, fmt.Errorf("target %s has no lines, and is not built in", d.Name))
		}
		return
	}
	var err error
	p.target, err = target.New(d.Description)
	if fault := (*target.Error)(nil); errors.As(err, &fault) {
		p.failAt(max(d.line, d.lines[targetItem{fault.Kind, fault.Item}]), err)
	}
}
