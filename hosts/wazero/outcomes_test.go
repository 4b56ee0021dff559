package main

import (
	"errors"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/regalloc/regalloc/hosts/wazero/internal/cli"
)

// onEachPlatform runs a test on each architecture that this machine can run.
func onEachPlatform(t *testing.T, test func(*testing.T, *platform)) {
	for _, arch := range slices.Sorted(maps.Keys(emulators)) {
		t.Run(arch, func(t *testing.T) {
			p := &platform{arch: arch, levels: cli.Levels()}
			err := p.open()
			if errors.Is(err, exec.ErrNotFound) {
				t.Skip(err)
			}
			if err != nil {
				t.Fatal(err)
			}
			if err := p.buildRunner(); err != nil {
				t.Fatal(err)
			}
			test(t, p)
		})
	}
}

var repeatedLine = regexp.MustCompile(`.*;; repeat\n`)

// assemble returns the binary of a module in the text format, and the results that its first line wants.
func assemble(t *testing.T, source string) (file, want string) {
	text, err := os.ReadFile(source)
	if err != nil {
		t.Fatal(err)
	}
	const repeats = 60_000
	repeat := func(line string) string { return strings.Repeat(line, repeats) }
	whole := repeatedLine.ReplaceAllStringFunc(string(text), repeat)
	file = filepath.Join(t.TempDir(), filepath.Base(source)+".wasm")
	command := exec.Command("wat2wasm", "--enable-threads", "--enable-tail-call", "-o", file, "-")
	command.Stdin = strings.NewReader(whole)
	if output, err := command.CombinedOutput(); errors.Is(err, exec.ErrNotFound) {
		t.Skip("this needs wat2wasm, which is in wabt")
	} else if err != nil {
		t.Fatalf("%s: %v\n%s", source, err, output)
	}
	first, _, _ := strings.Cut(whole, "\n")
	return file, strings.TrimPrefix(first, ";; want: ") + "; host:"
}

func TestModulesThatWereMiscompiled(t *testing.T) {
	sources, err := filepath.Glob("testdata/*.wat")
	if len(sources) == 0 {
		t.Fatal("no modules:", err)
	}
	files, wants := make([]string, len(sources)), make([]string, len(sources))
	for i, source := range sources {
		files[i], wants[i] = assemble(t, source)
	}
	onEachPlatform(t, func(t *testing.T, p *platform) {
		for l, lines := range inParallel(len(p.levels), func(l int) []string { return p.outcomes(p.levels[l], files) }) {
			for i, got := range lines {
				if !strings.HasPrefix(got, wants[i]) {
					t.Errorf("%s at %s:\n got %s\nwant %s", sources[i], p.levels[l], got, wants[i])
				}
			}
		}
	})
}

func TestAModuleThatEndsItsProcessSparesTheNext(t *testing.T) {
	dir := t.TempDir()
	files := []string{write(t, dir, "bad.wasm", countdown[:40]), write(t, dir, "empty.wasm", countdown[:8])}
	onEachPlatform(t, func(t *testing.T, p *platform) {
		got := p.outcomes(p.levels[0], files)
		if len(got) != 2 || !strings.HasPrefix(got[0], failed) || !strings.HasPrefix(got[1], "host:") {
			t.Errorf("the outcomes are %q", got)
		}
	})
}
