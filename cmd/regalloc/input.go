package main

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"iter"
	"os"

	"github.com/regalloc/regalloc/ir/text"
)

// open opens a file, or standard input for -, which must not be empty. It returns the name that errors call it.
func (c console) open(path string) (r io.ReadCloser, name string, err error) {
	r, name = io.NopCloser(c.in), "stdin"
	if path != "-" {
		r, err = os.Open(path)
		if err != nil {
			return nil, "", err
		}
		name = path
	}
	buffered := bufio.NewReader(r)
	if _, err := buffered.Peek(1); errors.Is(err, io.EOF) {
		return nil, "", errors.Join(fmt.Errorf("%s is empty", name), r.Close())
	} else if err != nil {
		return nil, "", errors.Join(err, r.Close())
	}
	return struct {
		io.Reader
		io.Closer
	}{buffered, r}, name, nil
}

// units yields the functions of a .ra file as they are read. It must have some.
func (c console) units(path string) iter.Seq2[*text.Unit, error] {
	return func(yield func(*text.Unit, error) bool) {
		r, name, err := c.open(path)
		if err != nil {
			yield(nil, err)
			return
		}
		defer r.Close()
		found := false
		for u, err := range text.Read(name, r) {
			if !yield(u, err) {
				return
			}
			found = true
		}
		if !found {
			yield(nil, fmt.Errorf("%s has no function", name))
		}
	}
}

func (c console) allUnits(path string) ([]*text.Unit, error) {
	var units []*text.Unit
	for u, err := range c.units(path) {
		if err != nil {
			return nil, err
		}
		units = append(units, u)
	}
	return units, nil
}
