// Package cli is what the commands of this module share: subcommands, flags and exit codes.
//
//	cli.Main(usage, map[string]cli.Command{"run": run})
package cli

import (
	"errors"
	"flag"
	"fmt"
	"math"
	"os"
	"slices"
	"strconv"
	"strings"

	"github.com/regalloc/regalloc/hosts/wazero/allocator"
)

// A Command is given the arguments behind its name.
type Command func(args []string) error

// An Exit ends the program with that code, and prints nothing.
type Exit int

func (e Exit) Error() string { return fmt.Sprintf("exit code %d", int(e)) }

const wrongCall = Exit(2)

// Usage answers a wrong call.
func Usage(usage string) Exit {
	fmt.Fprintln(os.Stderr, usage)
	return wrongCall
}

// Main runs the command that the first argument names. It exits with 1 for an error, and 2 for a wrong call.
func Main(usage string, commands map[string]Command) {
	if len(os.Args) < 2 || commands[os.Args[1]] == nil {
		os.Exit(int(Usage(usage)))
	}
	var code Exit
	if err := commands[os.Args[1]](os.Args[2:]); err != nil && !errors.As(err, &code) {
		fmt.Fprintf(os.Stderr, "%s: %v\n", os.Args[1], err)
		code = 1
	}
	os.Exit(int(code))
}

// Flags returns the flags of a command that is called as in synopsis.
func Flags(synopsis string) *flag.FlagSet {
	flags := flag.NewFlagSet(synopsis, flag.ExitOnError)
	flags.Usage = func() {
		fmt.Fprintln(os.Stderr, "usage: go run .", synopsis)
		flags.PrintDefaults()
	}
	return flags
}

// Any is no limit on the number of arguments.
const Any = math.MaxInt

// Parse parses args, of which from least to most must be left over.
func Parse(flags *flag.FlagSet, args []string, least, most int) error {
	if err := flags.Parse(args); err != nil || flags.NArg() < least || flags.NArg() > most {
		flags.Usage()
		return wrongCall
	}
	return nil
}

// Choices is a flag that lists allocators, with commas between them.
type Choices []allocator.Choice

// Levels returns every choice but wazero's own allocator.
func Levels() Choices { return allocator.Choices()[1:] }

func (c *Choices) String() string {
	return strings.ReplaceAll(strings.Trim(fmt.Sprint([]allocator.Choice(*c)), "[]"), " ", ",")
}

// Set replaces the list.
func (c *Choices) Set(list string) (err error) {
	names := strings.Split(list, ",")
	*c = make(Choices, len(names))
	for i, name := range names {
		err = errors.Join(err, (*c)[i].Set(name))
	}
	return err
}

// WithStock returns wazero's own allocator and then the others of c, each once.
func (c *Choices) WithStock() Choices {
	return slices.DeleteFunc(allocator.Choices(), func(choice allocator.Choice) bool {
		return choice != allocator.Stock && !slices.Contains(*c, choice)
	})
}

// Rounds adds a flag for how often a measurement is taken.
func Rounds(flags *flag.FlagSet, rounds int) *int {
	flags.Func("rounds", fmt.Sprintf("measure `n` times (default %d)", rounds), func(text string) (err error) {
		if rounds, err = strconv.Atoi(text); err == nil && rounds < 1 {
			err = errors.New("at least one round is needed")
		}
		return err
	})
	return &rounds
}

// Select returns the wanted names in the order of all, or all if none is wanted.
func Select(all, wanted []string) ([]string, error) {
	for _, name := range wanted {
		if !slices.Contains(all, name) {
			return nil, fmt.Errorf("%q is not one of %v", name, all)
		}
	}
	return slices.DeleteFunc(slices.Clone(all), func(name string) bool {
		return len(wanted) > 0 && !slices.Contains(wanted, name)
	}), nil
}
