package main

import (
	"context"
	"encoding/json"
	"errors"
	"flag"
	"fmt"
	"io"
	"os"
	"os/signal"
	"strings"
	"time"

	"github.com/regalloc/regalloc"
	"github.com/regalloc/regalloc/graph"
	"github.com/regalloc/regalloc/graph/wcsp"
	"github.com/regalloc/regalloc/pbqp"
)

// A short solve is repeated for so long, but at most so often, and the quickest is reported.
const (
	repeatTime = 20 * time.Millisecond
	maxRepeats = 200
)

type solution struct {
	Cost      graph.Cost     `json:"cost"`
	Optimal   bool           `json:"optimal"`
	Bound     graph.Cost     `json:"bound"`
	Selection []graph.Option `json:"selection"`
	SolveTime time.Duration  `json:"solve_ns"`
}

func solveCommand(flags *flag.FlagSet, c console) func([]string) error {
	var s pbqp.Solver
	var level regalloc.Level
	flags.TextVar(&level, "O", regalloc.Default, "the `level`: default reduces, and best then searches")
	flags.Int64Var(&s.Budget, "budget", 0, "the limit of work, in `steps` of about a nanosecond; 0 grows with the problem")
	exact := flags.Bool("exact", false, "search until the answer is proved, or until an interrupt")
	timeout := flags.Duration("timeout", 0, "stop with the best answer so far after this `time`")
	asJSON := flags.Bool("json", false, "print one JSON object")
	return func(args []string) error {
		switch {
		case level == regalloc.Fast || level == regalloc.Baseline || s.Budget < 0 || *timeout < 0:
			return usageError("solve wants -O default or best, and no negative limit")
		case *exact:
			s.Effort = pbqp.Exact
		case level == regalloc.Best:
			s.Effort = pbqp.Search
		}
		problem, name, err := c.problem(args[0])
		if err != nil {
			return err
		}
		ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt)
		defer stop()
		if *timeout > 0 {
			ctx, stop = context.WithTimeout(ctx, *timeout)
			defer stop()
		}
		a, err := c.solve(ctx, &s, problem)
		if err != nil {
			return fmt.Errorf("%s: %w", name, err)
		}
		return a.print(c.out, *asJSON)
	}
}

func (c console) problem(path string) (p *wcsp.Problem, name string, err error) {
	r, name, err := c.open(path)
	if err != nil {
		return nil, "", err
	}
	defer r.Close()
	p, err = wcsp.ReadCompact(r)
	if err != nil {
		return nil, "", fmt.Errorf("%s: %w", name, err)
	}
	return p, name, nil
}

func (c console) solve(ctx context.Context, s *pbqp.Solver, p *wcsp.Problem) (solution, error) {
	const clearLine = "\r\x1b[K"
	begun := time.Now()
	if isTerminal(c.err) {
		s.Progress = func(cost, bound graph.Cost) {
			seconds := time.Since(begun).Seconds()
			fmt.Fprintf(c.err, "%s%.1fs: cost %.0f, bound %d", clearLine, seconds, p.Graph.Float(cost), bound)
		}
		defer fmt.Fprint(c.err, clearLine)
	}
	found, err := s.Solve(ctx, p.Graph)
	a := solution{Cost: found.Cost, Optimal: found.Optimal(), Bound: found.Bound, SolveTime: time.Since(begun)}
	a.Selection = p.Values(found.Selection)
	switch {
	case errors.Is(err, pbqp.ErrNotFound) || err == nil && found.Cost >= p.Bound && found.Bound < p.Bound:
		return a, fmt.Errorf("%w; -exact would settle it", pbqp.ErrNotFound)
	case err != nil:
		return a, err
	case found.Cost >= p.Bound:
		return a, pbqp.ErrInfeasible
	}
	s.Progress = nil
	for repeats := 0; repeats < maxRepeats && time.Since(begun) < repeatTime; repeats++ {
		start := time.Now()
		if again, err := s.Solve(ctx, p.Graph); err == nil && ctx.Err() == nil && again.Cost == a.Cost {
			a.SolveTime = min(a.SolveTime, time.Since(start))
		}
	}
	return a, nil
}

func isTerminal(w io.Writer) bool {
	f, ok := w.(*os.File)
	if !ok {
		return false
	}
	info, err := f.Stat()
	return err == nil && info.Mode()&os.ModeCharDevice != 0
}

func (a solution) print(w io.Writer, asJSON bool) error {
	if asJSON {
		return json.NewEncoder(w).Encode(a)
	}
	_, err := fmt.Fprintf(w, "cost=%d optimal=%t bound=%d time=%v\nselection=%s\n",
		a.Cost, a.Optimal, a.Bound, a.SolveTime, strings.Trim(fmt.Sprint(a.Selection), "[]"))
	return err
}
