package main

import (
	"errors"
	"flag"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"slices"

	"github.com/regalloc/regalloc"
	"github.com/regalloc/regalloc/internal/reduce"
	"github.com/regalloc/regalloc/ir"
	"github.com/regalloc/regalloc/ir/text"
	"github.com/regalloc/regalloc/target"
)

// A probe returns how a function shows what is sought, or "" if it does not.
type probe func(*target.Target, *ir.Func) (symptom string, err error)

func reduceCommand(flags *flag.FlagSet, c console) func([]string) error {
	level, options := levelFlag(flags), optionFlags(flags, c.err)
	return func(args []string) error {
		units, err := c.allUnits(args[0])
		if err != nil {
			return err
		}
		if len(args) == 1 {
			return reduceFirst(c.out, units, failureOf(*level, *options), "fails to allocate")
		}
		folder, err := os.MkdirTemp("", "regalloc-reduce")
		if err != nil {
			return err
		}
		defer os.RemoveAll(folder)
		verdict := verdictOf(args[1:], filepath.Join(folder, "func.ra"))
		return reduceFirst(c.out, units, verdict, "makes the command exit with 0")
	}
}

// reduceFirst prints the first function that has a symptom, made as small as it can be with the same one.
func reduceFirst(out io.Writer, units []*text.Unit, p probe, sought string) error {
	for _, u := range units {
		want, err := p(u.Target, u.Func)
		if err != nil {
			return err
		}
		if want == "" {
			continue
		}
		small := reduce.Func(u.Target, u.Func, func(f *ir.Func) bool {
			var got string
			if err == nil {
				got, err = p(u.Target, f)
			}
			return got == want
		})
		if err == nil {
			_, err = io.WriteString(out, text.Format(u.Target, small))
		}
		return err
	}
	return fmt.Errorf("no function of %s %s", units[0].File, sought)
}

func failureOf(level regalloc.Level, options regalloc.Options) probe {
	return func(t *target.Target, f *ir.Func) (symptom string, _ error) {
		defer func() {
			if cause := recover(); cause != nil {
				symptom = reduce.Symptom(fmt.Errorf("panic: %v", cause))
			}
		}()
		w := worker{options: options}
		_, err := w.allocate(&text.Unit{Func: f, Target: t}, level)
		return reduce.Symptom(err), nil
	}
}

// verdictOf writes each function to file, and runs a command with that as its last argument.
func verdictOf(command []string, file string) probe {
	return func(t *target.Target, f *ir.Func) (string, error) {
		if err := os.WriteFile(file, []byte(text.Format(t, f)), 0o600); err != nil {
			return "", err
		}
		err := exec.Command(command[0], slices.Concat(command[1:], []string{file})...).Run()
		if errors.As(err, new(*exec.ExitError)) {
			return "", nil
		}
		return "success", err
	}
}
