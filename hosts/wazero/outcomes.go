package main

import (
	"bytes"
	"context"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/regalloc/regalloc/hosts/wazero/allocator"
)

// interpreter stands among the allocators for wazero's other engine, which needs none.
const interpreter allocator.Choice = "interpreter"

const (
	failed   = "failed: " // starts the outcome of a module that was refused, crashed or hung
	patience = 3 * time.Minute
)

func (p *platform) runner() string { return filepath.Join(p.Build, "runner-"+p.arch+".exe") }

func (p *platform) buildRunner() error {
	return p.compile("build", "-o", p.runner(), "./internal/runner")
}

// outcomes returns a line for each module, which tells all that was seen of it. Wrong code can end the process that
// runs it, so another then goes on with the next module.
func (p *platform) outcomes(engine allocator.Choice, files []string) (lines []string) {
	start := []string{p.runner(), "outcomes", fmt.Sprint("-interpret=", engine == interpreter)}
	for len(lines) < len(files) {
		ctx, cancel := context.WithTimeout(context.Background(), patience)
		var complaint bytes.Buffer
		command := p.command(ctx, engine, slices.Concat(start, files[len(lines):])...)
		command.Stderr = &complaint
		output, err := command.Output()
		cancel()
		for line := range strings.Lines(string(output)) {
			lines = append(lines, strings.TrimSpace(line))
		}
		if len(lines) < len(files) {
			lines = append(lines, fmt.Sprintf("%s%v: %.300q", failed, err, &complaint))
		}
	}
	return lines
}
