// Regalloc allocates the registers of functions in the .ra text form, and checks and measures the results.
//
//	regalloc alloc -O fast sum.ra
//
// Run it with no arguments for a list of its commands. It exits with 0 on success, 1 for bad input or a wrong
// allocation, and 2 for a wrong call.
package main

import (
	"errors"
	"flag"
	"fmt"
	"io"
	"math"
	"os"
	"slices"
	"strings"
)

// A command declares its flags, and returns what to do with its arguments.
type command struct {
	name, arguments  string
	minArgs, maxArgs int
	summary          string
	declare          func(*flag.FlagSet, console) func(args []string) error
}

func commands() []command {
	return []command{
		{"alloc", "FILE", 1, 1, "allocate each function, and print the code or JSON", allocCommand},
		{"check", "FILE RESULT.jsonl", 2, 2, "prove that a JSON result is right", checkCommand},
		{"stats", "FILE...", 1, math.MaxInt, "count and time what each level does to each function", statsCommand},
		{"explain", "FILE", 1, 1, "write a page that says what each spill costs, and why", explainCommand},
		{"bench", "FILE", 1, 1, "time the allocator", benchCommand},
		{"solve", "FILE.wcsp", 1, 1, "solve a PBQP problem", solveCommand},
		{"reduce", "FILE [COMMAND...]", 1, math.MaxInt, "shrink a function that fails, or passes COMMAND", reduceCommand},
	}
}

// A console is the standard streams.
type console struct {
	in       io.Reader
	out, err io.Writer
}

// A usageError is a wrong call.
type usageError string

func (e usageError) Error() string { return string(e) }

const (
	exitOK = iota
	exitBadInput
	exitWrongCall
)

func main() { os.Exit(run(os.Args[1:], console{os.Stdin, os.Stdout, os.Stderr})) }

func run(args []string, c console) int {
	if len(args) == 0 {
		printCommands(c.err)
		return exitWrongCall
	}
	if slices.Contains([]string{"help", "-h", "-help", "--help"}, args[0]) {
		printCommands(c.out)
		return exitOK
	}
	for _, cmd := range commands() {
		if cmd.name == args[0] {
			return cmd.run(args[1:], c)
		}
	}
	fmt.Fprintf(c.err, "regalloc: there is no command %q\n", args[0])
	printCommands(c.err)
	return exitWrongCall
}

func printCommands(w io.Writer) {
	fmt.Fprint(w, "usage: regalloc COMMAND [flags] ARGUMENTS\n\n")
	for _, cmd := range commands() {
		fmt.Fprintf(w, "  %-8s %-24s %s\n", cmd.name, cmd.arguments, cmd.summary)
	}
	fmt.Fprint(w, "\nA file called - is standard input. regalloc COMMAND -h lists a command's flags.\n")
}

func (cmd command) run(words []string, c console) int {
	flags := flag.NewFlagSet("regalloc "+cmd.name, flag.ContinueOnError)
	flags.SetOutput(c.err)
	flags.Usage = func() {
		fmt.Fprintf(c.err, "usage: regalloc %s [flags] %s\n", cmd.name, cmd.arguments)
		flags.PrintDefaults()
	}
	action := cmd.declare(flags, c)
	args, err := cmd.parse(flags, words)
	if errors.Is(err, flag.ErrHelp) {
		return exitOK
	} else if err != nil {
		return exitWrongCall
	}
	err = usageError(fmt.Sprintf("%s wants %s", cmd.name, cmd.arguments))
	if len(args) >= cmd.minArgs && len(args) <= cmd.maxArgs {
		err = action(args)
	}
	if err == nil {
		return exitOK
	}
	fmt.Fprintln(c.err, "regalloc:", err)
	if errors.As(err, new(usageError)) {
		flags.Usage()
		return exitWrongCall
	}
	return exitBadInput
}

// parse sets the flags, which may come before or after any argument, and returns the arguments. Flags end at --, and
// where another program's command line begins.
func (cmd command) parse(flags *flag.FlagSet, words []string) (args []string, err error) {
	for {
		if err := flags.Parse(words); err != nil {
			return nil, err
		}
		rest := flags.Args()
		parsed := words[:len(words)-len(rest)]
		sawDashes := len(parsed) > 0 && parsed[len(parsed)-1] == "--"
		startsProgram := strings.HasSuffix(cmd.arguments, "[COMMAND...]") && len(args) == cmd.minArgs
		if len(rest) == 0 || sawDashes || startsProgram {
			return append(args, rest...), nil
		}
		args, words = append(args, rest[0]), rest[1:]
	}
}
