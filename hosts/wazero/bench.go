package main

import (
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"slices"
	"strings"

	"github.com/regalloc/regalloc/hosts/wazero/allocator"
	"github.com/regalloc/regalloc/hosts/wazero/internal/cli"
	"github.com/regalloc/regalloc/hosts/wazero/internal/modules"
	"github.com/regalloc/regalloc/hosts/wazero/internal/patch"
)

var allWorkloads = []string{"sqlite", "webp", "re2", "graphviz", "sha256", "matrix", "interpreter", "deflate", "json"}

// A worker is a process of workloads/worker. Each allocator has its own, since the libraries compile only once.
type worker struct {
	choice   allocator.Choice
	process  *exec.Cmd
	requests io.WriteCloser
	replies  io.Reader
	times    map[string][]float64 // by workload, then by round: milliseconds
}

func bench(args []string) (err error) {
	flags := cli.Flags("bench [-O LEVELS] [-rounds N] [WORKLOAD...]\nworkloads: " + strings.Join(allWorkloads, " "))
	levels := cli.Levels()
	flags.Var(&levels, "O", "the `levels` to compare with stock")
	rounds := cli.Rounds(flags, 9)
	if err := cli.Parse(flags, args, 0, cli.Any); err != nil {
		return err
	}
	workloads, err := cli.Select(allWorkloads, flags.Args())
	if err != nil {
		return err
	}
	caches, err := os.MkdirTemp("", "regalloc-bench")
	if err != nil {
		return err
	}
	workers, err := startWorkers(levels.WithStock(), caches)
	for round := 0; round <= *rounds && err == nil; round++ {
		fmt.Fprintf(os.Stderr, "round %d of %d\n", round, *rounds)
		err = runRound(workers, workloads, round)
	}
	for _, w := range workers {
		err = errors.Join(err, w.requests.Close(), w.process.Wait())
	}
	if err = errors.Join(err, os.RemoveAll(caches)); err != nil {
		return err
	}
	return printSpeedups(workers[0], workers[1:], workloads)
}

// startWorkers keeps the libraries' caches of compiled code in a new folder, so that each module is compiled afresh.
func startWorkers(choices cli.Choices, caches string) (workers []*worker, err error) {
	fmt.Fprintln(os.Stderr, "building the workloads")
	space, err := patch.Open()
	if err != nil {
		return nil, err
	}
	guest, err := modules.Guest(space)
	if err != nil {
		return nil, err
	}
	program, err := build(space, modules.Dir(space), "worker", "-tags=nodynamic", "./worker") // no native libwebp
	if err != nil {
		return nil, err
	}
	if err := keepToOneCPU(); err != nil {
		return nil, err
	}
	for _, choice := range choices {
		w := &worker{choice: choice, process: exec.Command(program, guest), times: map[string][]float64{}}
		w.process.Stderr = os.Stderr
		w.process.Env = append(os.Environ(), allocator.ChoiceVariable+"="+string(choice),
			"TMPDIR="+caches, "XDG_CACHE_HOME="+caches, "HOME="+caches)
		if w.requests, err = w.process.StdinPipe(); err != nil {
			return workers, err
		}
		if w.replies, err = w.process.StdoutPipe(); err != nil {
			return workers, err
		}
		if err = w.process.Start(); err != nil {
			return workers, err
		}
		workers = append(workers, w)
	}
	return workers, nil
}

// runRound runs each workload once under each allocator, and compares what they made.
// Round 0 compiles the modules, so it is not timed.
func runRound(workers []*worker, workloads []string, round int) error {
	defer cli.Progress("")
	for _, name := range workloads {
		var expected string
		for turn := range workers {
			w := workers[(turn+round)%len(workers)] // none always goes first
			cli.Progress(fmt.Sprintf("%s under %s", name, w.choice))
			ns, digest, err := w.run(name)
			if err != nil {
				return fmt.Errorf("%s under %s: %w", name, w.choice, err)
			}
			if turn > 0 && digest != expected {
				return fmt.Errorf("%s gave one result under %s and another under %s",
					name, workers[round%len(workers)].choice, w.choice)
			}
			if expected = digest; round > 0 {
				w.times[name] = append(w.times[name], ns/1e6)
			}
		}
	}
	return nil
}

func (w *worker) run(workload string) (ns float64, digest string, err error) {
	if _, err = fmt.Fprintln(w.requests, workload); err == nil {
		_, err = fmt.Fscanln(w.replies, &ns, &digest)
	}
	return ns, digest, err
}

// printSpeedups prints, for each workload, the median and the quartiles of its rounds' ratios.
func printSpeedups(stock *worker, others []*worker, workloads []string) error {
	headings := []string{"Workload", "stock ms"}
	for _, w := range others {
		headings = append(headings, "Speed at "+string(w.choice))
	}
	table := cli.NewTable(headings...)
	medians := make([][]float64, len(others))
	for _, name := range workloads {
		_, usual, _ := quartiles(stock.times[name])
		row := []string{name, fmt.Sprintf("%.0f", usual)}
		for i, w := range others {
			ratios := slices.Clone(stock.times[name])
			for round := range ratios {
				ratios[round] /= w.times[name][round]
			}
			low, median, high := quartiles(ratios)
			medians[i] = append(medians[i], median)
			row = append(row, fmt.Sprintf("%s (%s–%s)", cli.Ratio(median), cli.Ratio(low), cli.Ratio(high)))
		}
		table.Row(row...)
	}
	row := []string{"geometric mean", ""}
	for _, list := range medians {
		row = append(row, cli.Ratio(cli.GeometricMean(list)))
	}
	table.Row(row...)
	return table.Flush()
}

func quartiles(samples []float64) (low, median, high float64) {
	s, last := slices.Sorted(slices.Values(samples)), len(samples)-1
	return s[last/4], (s[last/2] + s[last-last/2]) / 2, s[last-last/4]
}
