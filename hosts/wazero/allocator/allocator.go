// Package allocator chooses the register allocator of a program that was built with the patched wazero.
//
// The choice is the environment variable WAZERO_REGALLOC until the program makes its own:
//
//	allocator.Use(allocator.Config{Choice: allocator.Fast})
//	module, err := runtime.CompileModule(ctx, wasm)
//
// It is global because libraries compile their modules where their users cannot reach, some as the program starts.
// With the ordinary wazero, this package has no effect.
package allocator

import (
	"fmt"
	"os"
	"slices"
	"sync/atomic"
	"time"

	"github.com/regalloc/regalloc/ir"
	"github.com/regalloc/regalloc/target"
)

// The environment variables that stand in for a [Config].
const (
	ChoiceVariable = "WAZERO_REGALLOC"
	CheckVariable  = "WAZERO_REGALLOC_CHECK" // any value but the empty one turns the checker on
	SpillVariable  = "WAZERO_REGALLOC_SPILL" // likewise
)

// A Choice is wazero's own allocator, or a level of ours. The empty one means [Default].
type Choice string

// The choices.
const (
	Stock    Choice = "stock"
	Baseline Choice = "baseline"
	Fast     Choice = "fast"
	Default  Choice = "default"
	Best     Choice = "best"
)

// Choices returns every choice, [Stock] first.
func Choices() []Choice { return []Choice{Stock, Baseline, Fast, Default, Best} }

func (c Choice) String() string { return string(c) }

// Set makes c the choice of that name, as a [flag.Value] does.
func (c *Choice) Set(name string) error {
	if !slices.Contains(Choices(), Choice(name)) {
		return fmt.Errorf("%q is not one of %v", name, Choices())
	}
	*c = Choice(name)
	return nil
}

// A Config says how modules are compiled.
type Config struct {
	Choice Choice
	// Check proves each allocation with the library's checker. A wrong one then fails the compilation.
	Check bool
	// Spill says that each instruction destroys every register. Small tests then run the spill code that only large
	// functions need otherwise.
	Spill bool
	// Times, if set, is added to for each function.
	Times *Times
	// Inspect, if set, is shown each function before it is allocated. An error fails the compilation.
	Inspect func(*target.Target, *ir.Func) error
}

// Times is where compiling spent its time, in nanoseconds.
type Times struct {
	Allocator atomic.Int64 // in Allocate, or in wazero's allocator
	Adapter   atomic.Int64 // describing functions and rewriting them
}

var chosen atomic.Pointer[Config]

// Use applies c to the modules that are compiled from now on.
func Use(c Config) { chosen.Store(&c) }

// Current returns the Config in force.
func Current() Config {
	c := Config{
		Choice: Choice(os.Getenv(ChoiceVariable)),
		Check:  os.Getenv(CheckVariable) != "",
		Spill:  os.Getenv(SpillVariable) != "",
	}
	if used := chosen.Load(); used != nil {
		c = *used
	}
	if c.Choice == "" {
		c.Choice = Default
	}
	return c
}

func (t *Times) add(allocator, adapter time.Duration) {
	t.Allocator.Add(int64(allocator))
	t.Adapter.Add(int64(adapter))
}
