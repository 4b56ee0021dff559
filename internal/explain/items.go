package explain

import (
	"fmt"
	"strings"

	"github.com/regalloc/regalloc/ir"
	"github.com/regalloc/regalloc/ir/text"
)

// An item is a charge in words.
type item struct {
	Kind             string // its class in the style sheet
	What, Why, Where []word
	Cost             string
}

func (s *section) itemOf(l *level, c *charge) item {
	it := item{Kind: "other", Cost: number(c.cost)}
	switch c.kind {
	case forEdit:
		it.Kind, it.What = text.Verb(c.edit), s.describeEdit(c.edit)
		if c.edit.From.IsStack() {
			it.Why = s.whyInMemory(c, c.edit.From)
		} else if c.edit.To.IsStack() {
			it.Why = s.whyInMemory(c, c.edit.To)
		}
	case forMemoryOperand:
		place := l.places(c.inst)[c.operand]
		it.Kind, it.Why = "operand", s.whyInMemory(c, place)
		it.What = []word{plain("operand "), s.located(l.valueOf(c.inst, c.operand), place)}
	case forRelation:
		it.What = []word{plain("these registers together")}
	case forDropping:
		it.Kind, it.What = "dropped", []word{plain("dropped")}
	case forJump:
		it.What = []word{plain("jump")}
	case forPrologue:
		var names []string
		for r := range l.Saved.All() {
			names = append(names, s.Target.RegName(r))
		}
		it.Kind, it.What = "save", []word{plain("save and restore %s", strings.Join(names, " "))}
	}
	return it
}

func (s *section) describeEdit(e ir.Edit) []word {
	to := e.To.Name(s.Target)
	switch e.Op {
	case ir.Remat:
		return []word{plain("%s = remat ", to), valueWord(e.Value, "%"+s.f.ValueName(e.Value))}
	case ir.Swap:
		return []word{plain("swap "), s.located(e.Value, e.From), plain(", %s", to)}
	default:
		return []word{plain("%s = %s ", to, text.Verb(e)), s.located(e.Value, e.From)}
	}
}

// located names a place, and the value in it if that is known.
func (s *section) located(v ir.Value, place ir.Place) word {
	if v < 0 {
		return word{Text: place.Name(s.Target)}
	}
	return valueWord(v, "%"+s.f.ValueName(v)+"@"+place.Name(s.Target))
}

func (s *section) whyInMemory(c *charge, slot ir.Place) []word {
	reason := "no call or peak forces it"
	switch isStore := slot == c.edit.To; {
	case c.edit.Role != 0:
		reason = "the caller's register"
	case slot.Area() != ir.Spill && isStore:
		reason = "passed on the stack"
	case c.cause != nil:
		return s.describeObstacle(c.cause)
	case slot.Area() != ir.Spill:
		reason = "arrives on the stack"
	case !s.Located:
		return nil
	case c.kind == forEdit && c.edit.Value < 0:
		reason = "no instruction reads it"
	}
	return []word{{Text: reason}}
}

func (s *section) describeObstacle(o *obstacle) []word {
	name, detail := s.f.Opcode(o.inst), ""
	switch o.kind {
	case passableCall:
		detail = "destroys registers"
	case peak:
		name, detail = "peak", fmt.Sprintf("%d live, %d fit", o.need, o.have)
	case call:
		detail = fmt.Sprintf("%d live, %d kept", o.need, o.have)
	case safepoint:
		detail = "roots are on the stack"
	case exceptionEdge:
		detail = "may unwind"
	case stackOperand:
		detail = "wants it on the stack"
	}
	if o.unsaved && o.kind != passableCall {
		detail += " unless more are saved"
	}
	return []word{s.instLink(o.site, name), plain(": %s", detail)}
}

func (s *section) instLink(at site, name string) word {
	return s.link(at, fmt.Sprintf("%s #%d", name, at.inst))
}
