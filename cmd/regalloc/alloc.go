package main

import (
	"bufio"
	"encoding/json"
	"flag"
	"fmt"
	"io"
	"strings"

	"github.com/regalloc/regalloc"
	"github.com/regalloc/regalloc/check"
	"github.com/regalloc/regalloc/ir"
	"github.com/regalloc/regalloc/ir/text"
)

func allocCommand(flags *flag.FlagSet, c console) func([]string) error {
	level, options := levelFlag(flags), optionFlags(flags, c.err)
	asJSON := flags.Bool("json", false, "print a line of JSON for each function")
	where := flags.Bool("where", false, "say where each live value is at each instruction")
	dump := flags.String("dump-graphs", "", "write each round's graph into this `folder`, as .wcsp and for Graphviz")
	var dumps regalloc.Dumps
	flags.TextVar(&dumps, "dump", dumps, "print these `stages`' results before each listing, of "+(^dumps).String())
	return func(args []string) error {
		switch {
		case *asJSON && *where:
			return usageError("-where goes with the listing, not with -json")
		case *asJSON && dumps != 0:
			return usageError("-dump goes with the listing, not with -json")
		}
		outputs, err := inParallel(c.units(args[0]), *options, func(w *worker, u *text.Unit) (string, error) {
			var stages strings.Builder
			if dumps != 0 {
				w.options.Dump = dumps
				w.options.OnDump = func(which regalloc.Dumps, text string) {
					fmt.Fprintf(&stages, "## %v of %s\n%s\n", which, u.Func.Name(), text)
				}
			}
			result, err := w.allocateAndDump(u, *level, *dump)
			switch {
			case err != nil:
				return "", err
			case *asJSON:
				return resultJSON(u, result)
			case *where:
				listing, err := listingWithLocations(u, result)
				return stages.String() + listing, err
			default:
				return stages.String() + text.Listing(u.Target, &result.Allocation, nil), nil
			}
		})
		if err != nil {
			return err
		}
		return printLines(c.out, outputs)
	}
}

func printLines(w io.Writer, lines []string) error {
	out := bufio.NewWriterSize(w, 1<<16)
	for _, line := range lines {
		_, _ = out.WriteString(line) // Flush reports the first error
		_ = out.WriteByte('\n')
	}
	return out.Flush()
}

func resultJSON(u *text.Unit, result *regalloc.Result) (string, error) {
	named := text.NewResult(u.Target, &result.Allocation)
	named.Level, named.FellBack = result.Level.String(), result.FellBack
	named.Spent = result.Spent.String()
	line, err := json.Marshal(named)
	return string(line), err
}

func listingWithLocations(u *text.Unit, result *regalloc.Result) (string, error) {
	locations, err := check.Locate(u.Target, &result.Allocation)
	if err != nil {
		return "", err
	}
	block, lists := ir.NoBlock, [][]check.Location(nil)
	return text.Listing(u.Target, &result.Allocation, func(b ir.Block, i ir.Inst) string {
		if b != block {
			block, lists = b, locations.Block(b)
		}
		first, _ := u.Func.Insts(b)
		return describeLocations(u, lists[i-first])
	}), nil
}

func describeLocations(u *text.Unit, locations []check.Location) string {
	words := make([]string, len(locations))
	for k, l := range locations {
		place := l.Place.Name(u.Target)
		if l.Place == ir.Nowhere {
			place = "remat(%" + u.Func.ValueName(l.Remat) + ")"
		}
		words[k] = "%" + u.Func.ValueName(l.Value) + "@" + place
	}
	return strings.Join(words, " ")
}
