// Jit compiles a small language to amd64 machine code at each level, runs it, and checks it against an interpreter.
// docs/tutorial.md walks through it.
//
//	go run ./examples/jit [-list]
package main

import (
	"context"
	_ "embed"
	"flag"
	"fmt"
	"io"
	"log"
	"os"
	"time"

	"github.com/regalloc/regalloc"
	"github.com/regalloc/regalloc/examples/internal/amd64"
	"github.com/regalloc/regalloc/ir/text"
	"github.com/regalloc/regalloc/target"
)

//go:embed program.txt
var source string

func main() {
	list := flag.Bool("list", false, "print the allocated code, and do not run it")
	flag.Parse()
	p, err := parse(source)
	if err != nil {
		log.Fatal(err)
	}
	if !amd64.CanRun {
		fmt.Println("# The code runs only on amd64 under Linux or macOS. This is its allocation.")
	}
	if *list || !amd64.CanRun {
		_, err = compile(p, target.AMD64SysV(), regalloc.Default, os.Stdout)
	} else {
		err = compare(p, target.AMD64SysV(), 150, os.Stdout)
	}
	if err != nil {
		log.Fatal(err)
	}
}

// An image is a program in machine code.
type image struct {
	code       []byte
	entry      int // of the function called run
	allocating time.Duration
}

func compile(p *program, t *target.Target, level regalloc.Level, listing io.Writer) (*image, error) {
	allocator := regalloc.New(t)
	a := amd64.New(t)
	for range p.funcs {
		a.NewLabel() // so that each function's label is its index
	}
	var allocating time.Duration
	for k, fn := range p.funcs {
		f, err := lower(p, t, fn)
		if err != nil {
			return nil, err
		}
		start := time.Now()
		result, err := allocator.Allocate(context.Background(), &f.Func, level)
		if err != nil {
			return nil, err
		}
		allocating += time.Since(start)
		emit(a, amd64.Label(k), f, &result.Allocation) // now, since the next Allocate reuses the result
		fmt.Fprintln(listing, text.Listing(t, &result.Allocation, nil))
	}
	return &image{a.Link(), a.Offset(amd64.Label(p.index["run"])), allocating}, nil
}

func (i *image) run(arg int64) (int64, error) {
	memory, err := amd64.Load(i.code)
	if err != nil {
		return 0, err
	}
	stack := make([]byte, 1<<20)
	return amd64.Enter(&memory[i.entry], &stack[len(stack)-1], arg), amd64.Unload(memory)
}

// compare compiles and runs run(arg) at each level, and fails unless the interpreter agrees.
func compare(p *program, t *target.Target, arg int64, out io.Writer) error {
	const row = "%-12v %12v %8v %12v %14v\n"
	fmt.Fprintf(out, row, "", "allocating", "bytes", "running", "result")
	var results []int64
	for _, level := range regalloc.Levels() {
		compiled, err := compile(p, t, level, io.Discard)
		if err != nil {
			return err
		}
		start := time.Now()
		result, err := compiled.run(arg)
		if err != nil {
			return err
		}
		fmt.Fprintf(out, row, level, compiled.allocating.Round(time.Microsecond), len(compiled.code), since(start), result)
		results = append(results, result)
	}
	start := time.Now()
	want := p.interpret("run", arg)
	fmt.Fprintf(out, row, "interpreter", "", "", since(start), want)
	for _, got := range results {
		if got != want {
			return fmt.Errorf("the machine code returned %d, and the interpreter %d", got, want)
		}
	}
	return nil
}

func since(start time.Time) time.Duration { return time.Since(start).Round(time.Microsecond) }
