package main

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"

	"github.com/regalloc/regalloc"
	"github.com/regalloc/regalloc/graph"
	"github.com/regalloc/regalloc/graph/wcsp"
	"github.com/regalloc/regalloc/ir"
	"github.com/regalloc/regalloc/ir/text"
)

// allocateAndDump is allocate, but unless dir is empty it writes each graph there as LINE-FUNCTION-N.wcsp and .dot.
// The line tells functions of one name apart.
func (w *worker) allocateAndDump(u *text.Unit, level regalloc.Level, dir string) (*regalloc.Result, error) {
	if dir == "" {
		return w.allocate(u, level)
	}
	count, failure := 0, os.MkdirAll(dir, 0o750)
	w.options.OnGraph = func(f *ir.Func, _ int, g *graph.Graph) {
		count++
		if failure == nil {
			path := filepath.Join(dir, fmt.Sprintf("%d-%.100s-%d", u.Line, f.Name(), count))
			failure = cmp.Or(
				writeWhole(path+".wcsp", func(out io.Writer) error { return wcsp.Write(out, f.Name(), g) }),
				writeWhole(path+".dot", g.WriteDot),
			)
		}
	}
	result, err := w.allocate(u, level)
	return result, cmp.Or(err, failure)
}

// writeWhole leaves no file if it cannot write all of it.
func writeWhole(path string, write func(io.Writer) error) error {
	f, err := os.Create(path)
	if err != nil {
		return err
	}
	if err := cmp.Or(write(f), f.Close()); err != nil {
		return errors.Join(err, os.Remove(path))
	}
	return nil
}
