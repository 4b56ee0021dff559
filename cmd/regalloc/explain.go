package main

import (
	"bytes"
	"flag"
	"fmt"
	"os"
	"slices"

	"github.com/regalloc/regalloc"
	"github.com/regalloc/regalloc/internal/explain"
	"github.com/regalloc/regalloc/ir/text"
)

// maxPageInsts keeps a page within what a browser can lay out.
const maxPageInsts = 12_000

func explainCommand(flags *flag.FlagSet, c console) func([]string) error {
	levels, options := levelsFlag(flags), optionFlags(flags, c.err)
	output := flags.String("o", "-", "the `page` to write")
	name := flags.String("func", "", "show only the function of this `name`")
	return func(args []string) error {
		units, err := c.unitsToExplain(args[0], *name)
		if err != nil {
			return err
		}
		w, funcs := worker{options: *options}, make([]explain.Func, len(units))
		for k, u := range units {
			if funcs[k], err = w.explain(u, *levels); err != nil {
				return err
			}
		}
		var page bytes.Buffer
		if err := explain.Write(&page, args[0], funcs); err != nil {
			return err
		}
		if *output == "-" {
			_, err = page.WriteTo(c.out)
			return err
		}
		if sameFile(args[0], *output) {
			return usageError("the page would overwrite " + args[0])
		}
		return os.WriteFile(*output, page.Bytes(), 0o666)
	}
}

func sameFile(a, b string) bool {
	infoA, errA := os.Stat(a)
	infoB, errB := os.Stat(b)
	return errA == nil && errB == nil && os.SameFile(infoA, infoB)
}

func (c console) unitsToExplain(path, name string) ([]*text.Unit, error) {
	units, err := c.allUnits(path)
	if err != nil {
		return nil, err
	}
	units = slices.DeleteFunc(units, func(u *text.Unit) bool { return name != "" && u.Func.Name() != name })
	if len(units) == 0 {
		return nil, fmt.Errorf("%s has no function %s", path, name)
	}
	insts := 0
	for _, u := range units {
		insts += u.Func.NumInsts()
	}
	if insts > maxPageInsts {
		return nil, fmt.Errorf("%s: a page holds %d instructions, not %d; pick a function with -func",
			path, maxPageInsts, insts)
	}
	return units, nil
}

func (w *worker) explain(u *text.Unit, levels []regalloc.Level) (f explain.Func, err error) {
	f = explain.Func{Target: u.Target, Results: make([]*regalloc.Result, len(levels))}
	byLevel := make([]figures, len(levels))
	for k, level := range levels {
		if f.Results[k], byLevel[k], err = w.measure(u, level); err != nil {
			return f, err
		}
	}
	f.Figures = append([][]string{figureNames()}, figureRows(levels, byLevel)...)
	return f, nil
}
