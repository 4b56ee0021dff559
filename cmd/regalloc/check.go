package main

import (
	"bytes"
	"encoding/json"
	"errors"
	"flag"
	"fmt"
	"io"
	"iter"

	"github.com/regalloc/regalloc"
	"github.com/regalloc/regalloc/ir/text"
)

// An answer is a function with the result that is claimed for it.
type answer struct {
	*text.Unit
	result text.Result
}

func checkCommand(_ *flag.FlagSet, c console) func([]string) error {
	return func(args []string) error {
		if args[0] == "-" && args[1] == "-" {
			return usageError("only one of the files can be standard input")
		}
		r, name, err := c.open(args[1])
		if err != nil {
			return err
		}
		defer r.Close()
		results, err := io.ReadAll(r)
		if err != nil {
			return err
		}
		costs, err := inParallel(answers(c.units(args[0]), name, results), regalloc.Options{}, checkAnswer)
		if err != nil {
			return err
		}
		total := 0.0
		for _, cost := range costs {
			total += cost
		}
		_, err = fmt.Fprintf(c.out, "ok: funcs=%d cost=%.6g\n", len(costs), total)
		return err
	}
}

// answers pairs each function with the next JSON value of a file.
func answers(units iter.Seq2[*text.Unit, error], file string, results []byte) iter.Seq2[*answer, error] {
	results = bytes.TrimPrefix(results, []byte("\ufeff"))
	decoder := json.NewDecoder(bytes.NewReader(results))
	faultAt := func(offset int64, err error) error {
		rest := bytes.TrimLeft(results[offset:], " \t\r\n")
		return &text.Error{File: file, Line: 1 + bytes.Count(results[:len(results)-len(rest)], []byte("\n")), Err: err}
	}
	return func(yield func(*answer, error) bool) {
		for u, err := range units {
			a, start := &answer{Unit: u}, decoder.InputOffset()
			if err == nil {
				err = decoder.Decode(&a.result)
				if err != nil {
					err = faultAt(start, fmt.Errorf("no result for func %s: %w", u.Func.Name(), err))
				}
			}
			if !yield(a, err) || err != nil {
				return
			}
		}
		if end := decoder.InputOffset(); len(bytes.TrimSpace(results[end:])) > 0 {
			yield(nil, faultAt(end, errors.New("there are more results than functions")))
		}
	}
}

func checkAnswer(w *worker, a *answer) (cost float64, err error) {
	allocation, err := a.result.Allocation(a.Target, a.Func)
	if err == nil {
		err = w.checker.Check(a.Target, allocation)
	}
	if err != nil {
		return 0, a.Locate(err)
	}
	return allocation.Tally(a.Target, nil).Cost, nil
}
