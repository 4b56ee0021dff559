// Package explain writes one HTML page that says what allocations cost, and why.
//
// It reads only the function and its finished allocations, so it knows nothing of how a level works. Each thing that
// costs is a charge. A store or a load is blamed on an obstacle: a call or a peak of pressure that the value passes
// while it is in its slot and in no register.
//
//	[0] = store %p@rdi     5    call #3: 2 live, 1 kept
//	%x = call %p
//	rdi = load %p@[0]    160    call #3: 2 live, 1 kept
//
// The analysis is flow.go, level.go, obstacles.go, blame.go and charges.go. The other files lay it out: rankings first,
// and then the code with a column for each level.
package explain

import (
	"cmp"
	"embed"
	"fmt"
	"html/template"
	"io"
	"slices"

	"github.com/regalloc/regalloc"
	"github.com/regalloc/regalloc/ir"
	"github.com/regalloc/regalloc/target"
)

// A Func is one function, allocated at one or more levels. All on a page have the same levels.
type Func struct {
	Target  *target.Target
	Results []*regalloc.Result
}

// Room is counted in rows of code. More would show more of a large input, and take a browser longer to open.
const (
	pageRoom  = 40_000
	shareRoom = pageRoom / 8 // the most for one function of several
	leastRoom = 200          // too little to begin another function
)

//go:embed page.html page.css page.js
var files embed.FS

type page struct {
	Title    string
	Levels   []regalloc.Level
	Main     int // the level that orders the index, and whose registers are charted at first
	Index    []*entry
	Sections []*section
}

// An entry is a function in the index.
type entry struct {
	Func
	Name, Href string
	Size       int
	Costs      costs

	flow *flow
}

// Write writes the page. It has an index of all the functions by cost, and the code of the dearest.
func Write(w io.Writer, title string, funcs []Func) error {
	p, err := newPage(title, funcs, pageRoom)
	if err != nil {
		return err
	}
	layout, err := template.ParseFS(files, "page.*")
	if err != nil {
		return err
	}
	return layout.ExecuteTemplate(w, "page.html", p)
}

func newPage(title string, funcs []Func, room int) (*page, error) {
	p := &page{Title: title}
	for _, r := range funcs[0].Results {
		p.Levels = append(p.Levels, r.Level)
	}
	p.Main = max(slices.Index(p.Levels, regalloc.Default), 0)
	for _, f := range funcs {
		p.Index = append(p.Index, newEntry(f))
	}
	slices.SortStableFunc(p.Index, func(a, b *entry) int { return cmp.Compare(b.Costs[p.Main], a.Costs[p.Main]) })

	share := room
	if len(funcs) > 1 {
		share = shareRoom
	}
	for k, e := range p.Index {
		if room < leastRoom {
			break
		}
		s, err := newSection(fmt.Sprint("f", k), e, min(room, share))
		if err != nil {
			return nil, fmt.Errorf("func %s: %w", e.Name, err)
		}
		e.Href = "#" + s.ID
		p.Sections = append(p.Sections, s)
		room -= s.excerpt.weight
	}
	return p, nil
}

func newEntry(f Func) *entry {
	source := f.source()
	e := &entry{Func: f, Name: source.Name(), Size: source.Size(), flow: newFlow(source)}
	for _, r := range f.Results {
		e.Costs = append(e.Costs, r.Tally(f.Target, e.flow.freqs).Cost)
	}
	return e
}

func (f Func) source() *ir.Func { return f.Results[0].Func }
