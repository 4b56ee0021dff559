// Package explain draws allocations on one HTML page that needs no script and no network.
//
// Each level is a column: its code, and beside each line a bar for every live value, coloured by its register.
//
//	%x@rax = load       |          x begins in rax
//	+ [0] = store rax   |:         and is split: it goes on in a slot
//	call                 :
//
// An instruction is on the same line in every column, so the levels can be compared at a glance.
package explain

import (
	_ "embed"
	"html/template"
	"io"

	"github.com/regalloc/regalloc"
	"github.com/regalloc/regalloc/builder"
	"github.com/regalloc/regalloc/ir"
	"github.com/regalloc/regalloc/target"
)

// A Func is one function, allocated at one or more levels.
type Func struct {
	Target  *target.Target
	Results []*regalloc.Result
	Figures [][]string // a table, whose first row is its heading
}

//go:embed page.html
var pageTemplate string

type section struct {
	Func
	Name    string
	Columns []column
}

type column struct {
	Level  regalloc.Level
	Rounds []round
	Regs   []word
	Lines  []line
	Chart  chart
}

type round struct {
	Number  int
	Cost    float64
	Refused []refusal
}

type refusal struct {
	builder.Refusal
	ValueName, BlockName string
}

// Write writes the page.
func Write(w io.Writer, title string, funcs []Func) error {
	page, err := template.New("page").Parse(pageTemplate)
	if err != nil {
		return err
	}
	sections := make([]section, len(funcs))
	for k, f := range funcs {
		sections[k] = section{Func: f, Name: f.Results[0].Func.Name()}
		for _, r := range f.Results {
			c, err := newColumn(f, r)
			if err != nil {
				return err
			}
			sections[k].Columns = append(sections[k].Columns, c)
		}
	}
	return page.Execute(w, struct {
		Title    string
		Sections []section
	}{title, sections})
}

func newColumn(f Func, r *regalloc.Result) (column, error) {
	c, p := column{Level: r.Level, Rounds: rounds(r)}, newPlotter(f.Target, r.Func)
	err := list(f, r, func(l line, live liveSet) {
		c.Lines = append(c.Lines, l)
		p.add(l, live)
	})
	c.Chart = p.finish()
	for reg := range p.used.All() {
		c.Regs = append(c.Regs, placeWord(f.Target, "", ir.RegPlace(reg)))
	}
	return c, err
}

func rounds(r *regalloc.Result) []round {
	all := make([]round, r.Rounds)
	for k := range all {
		all[k].Number = k + 1
	}
	for _, refused := range r.Refused {
		name := "a join"
		if refused.Value >= 0 {
			name = "%" + r.Func.ValueName(refused.Value)
		}
		at := &all[refused.Round-1]
		at.Refused = append(at.Refused, refusal{refused, name, r.Func.BlockName(refused.Block)})
		if !refused.Pinned {
			at.Cost += refused.Cost
		}
	}
	return all
}
