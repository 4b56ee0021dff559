package main

import (
	"fmt"
	"io"
	"iter"
	"os"

	"github.com/regalloc/regalloc/ir/text"
)

// open opens a file, or standard input for -, and returns the name that errors call it.
func (c console) open(path string) (r io.ReadCloser, name string, err error) {
	if path == "-" {
		return io.NopCloser(c.in), "stdin", nil
	}
	r, err = os.Open(path)
	return r, path, err
}

// units yields the functions of a .ra file as they are read.
func (c console) units(path string) iter.Seq2[*text.Unit, error] {
	return func(yield func(*text.Unit, error) bool) {
		r, name, err := c.open(path)
		if err != nil {
			yield(nil, err)
			return
		}
		defer r.Close()
		text.Read(name, r)(yield)
	}
}

// allUnits returns the functions of a .ra file, which must have some.
func (c console) allUnits(path string) ([]*text.Unit, error) {
	var units []*text.Unit
	for u, err := range c.units(path) {
		if err != nil {
			return nil, err
		}
		units = append(units, u)
	}
	if len(units) == 0 {
		return nil, fmt.Errorf("%s has no function", path)
	}
	return units, nil
}
