package allocator

import (
	"context"
	"fmt"
	"strconv"
	"time"

	"github.com/regalloc/regalloc"
	"github.com/regalloc/regalloc/ir"
	"github.com/regalloc/regalloc/target"
)

// A Session is what the adapter inside wazero calls. It serves one goroutine's share of one module.
type Session struct {
	config    Config
	level     regalloc.Level
	allocator *regalloc.Allocator
	functions int
}

// NewSession returns a session under the [Current] Config.
func NewSession() Session { return Session{config: Current()} }

// IsStock reports whether wazero is to use its own allocator.
func (s *Session) IsStock() bool { return s.config.Choice == Stock }

// WantsNames reports whether anyone will read the names of functions and instructions.
func (s *Session) WantsNames() bool { return s.config.Inspect != nil }

// NextName returns a name for the next function. wazero puts the function's index in any error itself.
func (s *Session) NextName() string {
	if !s.WantsNames() {
		return "wasm"
	}
	s.functions++
	return "f" + strconv.Itoa(s.functions-1)
}

// Allocate allocates f. The target is the same on each call, and the result lasts until the next.
func (s *Session) Allocate(ctx context.Context, t *target.Target, f *ir.Func) (*ir.Allocation, error) {
	if s.allocator == nil {
		if err := s.level.UnmarshalText([]byte(s.config.Choice)); err != nil {
			return nil, fmt.Errorf("%s: %w", ChoiceVariable, new(Choice).Set(string(s.config.Choice)))
		}
		s.allocator = regalloc.New(t)
		s.allocator.Options.Check = s.config.Check
		// wazero never looks for a saved register, so it need not be told of saves. Below Best they gain too little
		// for their time.
		s.allocator.Options.ShrinkWrap = s.level == regalloc.Best
	}
	if s.config.Spill {
		clobberAll(t, f)
	}
	if s.config.Inspect != nil {
		if err := s.config.Inspect(t, f); err != nil {
			return nil, err
		}
	}
	result, err := s.allocator.Allocate(ctx, f, s.level)
	if err != nil {
		return nil, err
	}
	return &result.Allocation, nil
}

// clobberAll leaves out what cannot have clobbers, and the plain jumps that edits go in front of.
func clobberAll(t *target.Target, f *ir.Func) {
	for i := range ir.Inst(f.NumInsts()) {
		if !f.IsRemat(i) && len(f.Operands(i)) > 0 {
			f.Clobber(i, t.AllRegs())
		}
	}
}

// Now reads the clock, if the times are wanted.
func (s *Session) Now() (now time.Time) {
	if s.config.Times != nil {
		now = time.Now()
	}
	return now
}

// Record adds one function's times.
func (s *Session) Record(allocator, adapter time.Duration) {
	if s.config.Times != nil {
		s.config.Times.add(allocator, adapter)
	}
}
