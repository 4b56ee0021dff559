package main

import (
	"bytes"
	"flag"
	"fmt"
	"iter"
	"os"

	"github.com/regalloc/regalloc"
	"github.com/regalloc/regalloc/internal/explain"
	"github.com/regalloc/regalloc/ir/text"
)

func explainCommand(flags *flag.FlagSet, c console) func([]string) error {
	levels, options := levelsFlag(flags), optionFlags(flags, c.err)
	output := flags.String("o", "-", "the `page` to write")
	name := flags.String("func", "", "show only the function of this `name`")
	return func(args []string) error {
		if sameFile(args[0], *output) {
			return usageError("the page would overwrite " + args[0])
		}
		funcs, err := inParallel(named(*name, c.units(args[0])), *options,
			func(w *worker, u *text.Unit) (explain.Func, error) { return w.allocateAtEach(u, *levels) })
		if err != nil {
			return err
		}
		if len(funcs) == 0 {
			return fmt.Errorf("%s has no function %s", args[0], *name)
		}
		var page bytes.Buffer
		if err := explain.Write(&page, args[0], funcs); err != nil {
			return err
		}
		if *output == "-" {
			_, err = page.WriteTo(c.out)
			return err
		}
		return os.WriteFile(*output, page.Bytes(), 0o666)
	}
}

func sameFile(a, b string) bool {
	infoA, errA := os.Stat(a)
	infoB, errB := os.Stat(b)
	return errA == nil && errB == nil && os.SameFile(infoA, infoB)
}

// named keeps the functions of a name, or all if that is empty.
func named(name string, units iter.Seq2[*text.Unit, error]) iter.Seq2[*text.Unit, error] {
	return func(yield func(*text.Unit, error) bool) {
		for u, err := range units {
			if (err != nil || name == "" || u.Func.Name() == name) && !yield(u, err) {
				return
			}
		}
	}
}

func (w *worker) allocateAtEach(u *text.Unit, levels []regalloc.Level) (explain.Func, error) {
	f := explain.Func{Target: u.Target}
	for _, level := range levels {
		result, err := w.allocate(u, level)
		if err != nil {
			return f, err
		}
		kept := result.Clone()
		kept.Func = u.Func // one for all the levels
		f.Results = append(f.Results, kept)
	}
	return f, nil
}
