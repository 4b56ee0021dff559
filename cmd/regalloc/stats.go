package main

import (
	"context"
	"encoding/csv"
	"flag"
	"fmt"
	"io"
	"math"
	"math/bits"
	"slices"
	"strconv"
	"strings"
	"text/tabwriter"
	"time"

	"github.com/regalloc/regalloc"
	"github.com/regalloc/regalloc/ir/text"
)

// levelsFlag declares -O as a list.
func levelsFlag(flags *flag.FlagSet) *[]regalloc.Level {
	levels := regalloc.Levels()
	flags.Func("O", "the `levels`; ratios are to the first (default baseline,fast,default,best)", func(list string) error {
		names := strings.Split(list, ",")
		levels = make([]regalloc.Level, len(names))
		for k, name := range names {
			if err := levels[k].UnmarshalText([]byte(strings.TrimSpace(name))); err != nil {
				return err
			}
		}
		return nil
	})
	return &levels
}

// figures are the measures of one allocation, or their sums over several.
type figures struct {
	counts []int // as in countNames
	cost   float64
	time   time.Duration
}

const countNames = "size fell_back spent rounds nodes edges set_aside r0 r1 r2 rm rn optimistic normalised " +
	"moves swaps stores reloads remats mem_operands frame"

// measure allocates u, and then times the best of a few warm runs.
func (w *worker) measure(u *text.Unit, level regalloc.Level) (figures, error) {
	r, err := w.allocate(u, level)
	if err != nil {
		return figures{}, err
	}
	tally, by, fellBack := r.Tally(u.Target, nil), r.Reductions, 0
	if r.FellBack {
		fellBack = 1
	}
	f := figures{cost: tally.Cost, time: math.MaxInt64, counts: []int{
		u.Func.Size(), fellBack, bits.OnesCount8(uint8(r.Spent)), r.Rounds, r.Nodes, r.Edges,
		by.SetAside, by.R0, by.R1, by.R2, by.RM, by.RN, by.Spill,
		by.Normalised, tally.Moves, tally.Swaps, tally.Stores, tally.Reloads, tally.Remats, tally.MemoryOperands, r.Frame,
	}}
	w.allocator.Options.Trace = nil
	for run := 0; run < 2 && err == nil; run++ {
		start := time.Now()
		_, err = w.allocator.Allocate(context.Background(), u.Func, level)
		f.time = min(f.time, time.Since(start))
	}
	return f, err
}

func (f *figures) add(other figures) {
	if f.counts == nil {
		f.counts = make([]int, len(other.counts))
	}
	for k, n := range other.counts {
		f.counts[k] += n
	}
	f.cost, f.time = f.cost+other.cost, f.time+other.time
}

// figureRows returns a row for each level, after the given cells.
func figureRows(levels []regalloc.Level, byLevel []figures, first ...string) (rows [][]string) {
	for k, f := range byLevel {
		row := append(slices.Clone(first), levels[k].String())
		for _, n := range f.counts {
			row = append(row, strconv.Itoa(n))
		}
		rows = append(rows, append(row, fmt.Sprintf("%.7g", f.cost), fmt.Sprintf("%.1f", f.time.Seconds()*1e6),
			ratio(f.cost, byLevel[0].cost), ratio(f.time.Seconds(), byLevel[0].time.Seconds())))
	}
	return rows
}

func ratio(x, base float64) string {
	if base <= 0 {
		return ""
	}
	return fmt.Sprintf("%.3f", x/base)
}

func statsCommand(flags *flag.FlagSet, c console) func([]string) error {
	levels, options := levelsFlag(flags), optionFlags(flags, c.err)
	asCSV := flags.Bool("csv", false, "print CSV")
	return func(paths []string) error {
		rows, err := c.stats(paths, *levels, *options)
		if err != nil {
			return err
		}
		if *asCSV {
			return writeCSV(c.out, rows)
		}
		table := tabwriter.NewWriter(c.out, 0, 0, 1, ' ', 0)
		for _, row := range rows {
			fmt.Fprintln(table, strings.Join(row, "\t"))
		}
		return table.Flush()
	}
}

// stats works on one core, so that the times mean something.
func (c console) stats(paths []string, levels []regalloc.Level, options regalloc.Options) ([][]string, error) {
	rows := [][]string{strings.Fields("file func level " + countNames + " cost time_us cost_ratio time_ratio")}
	w, totals := worker{options: options}, make([]figures, len(levels))
	for _, path := range paths {
		units, err := c.allUnits(path)
		if err != nil {
			return nil, err
		}
		for _, u := range units {
			byLevel := make([]figures, len(levels))
			for k, level := range levels {
				byLevel[k], err = w.measure(u, level)
				if err != nil {
					return nil, err
				}
				totals[k].add(byLevel[k])
			}
			rows = append(rows, figureRows(levels, byLevel, path, u.Func.Name())...)
		}
	}
	return append(rows, figureRows(levels, totals, "", "(total)")...), nil
}

// writeCSV keeps a spreadsheet from taking the name of a file or a function for a formula.
func writeCSV(out io.Writer, rows [][]string) error {
	for _, row := range rows {
		for k, name := range row[:2] {
			if strings.IndexAny(name, "=+-@\t\r") == 0 {
				row[k] = "'" + name
			}
		}
	}
	return csv.NewWriter(out).WriteAll(rows)
}
