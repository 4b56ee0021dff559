package avo

import (
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"golang.org/x/sys/cpu"
)

func TestFortyLiveValuesAssembleAndRun(t *testing.T) {
	if runtime.GOARCH != "amd64" {
		t.Skip("avo's code runs on amd64")
	}
	names := []string{"Mix", "Rotate", "SumSSE"}
	if runtime.GOOS == "linux" {
		names = append(names, "AddPid")
	}
	if cpu.X86.HasAVX2 {
		names = append(names, "SumAVX2", "Gather")
	}
	if cpu.X86.HasAVX512BW {
		names = append(names, "SumAVX512", "SumMasks")
	}
	t.Log("this processor runs", names)
	generator := filepath.Join(t.TempDir(), "generator.exe")
	run(t, ".", "go", "build", "-o", generator, "./testdata/generator")
	for _, level := range levels() {
		dir := t.TempDir()
		if err := os.CopyFS(dir, os.DirFS("testdata/checker")); err != nil {
			t.Fatal(err)
		}
		run(t, dir, "go", "mod", "init", "checker")
		run(t, dir, generator, "-O", level.String(), "-pkg", "main", "-out", "code.s", "-stubs", "stubs.go")
		if code, err := os.ReadFile(filepath.Join(dir, "code.s")); !strings.Contains(string(code), "regalloc_edge") {
			t.Errorf("level %s tests no edge with code of its own: %v", level, err)
		}
		run(t, dir, "go", "vet", "-asmdecl", "-framepointer")
		if got := run(t, dir, append([]string{"go", "run", "."}, names...)...); got != strings.Join(names, "\n")+"\n" {
			t.Errorf("level %s checked only %s", level, got)
		}
	}
}

// TestGosOwnGeneratorsKeepTheirFrames runs those of Go's crypto packages, from the installed source.
func TestGosOwnGeneratorsKeepTheirFrames(t *testing.T) {
	crypto := filepath.Join(strings.TrimSpace(run(t, ".", "go", "env", "GOROOT")), "src", "crypto")
	for _, name := range []string{
		"md5/_asm", "sha1/_asm", "internal/fips140/sha256/_asm", "internal/fips140/sha512/_asm",
		"internal/fips140/sha3/_asm", "internal/fips140/nistec/_asm", "internal/fips140/bigmod/_asm",
		"internal/fips140/edwards25519/field/_asm",
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			dir := t.TempDir()
			if err := os.CopyFS(dir, os.DirFS(filepath.Join(crypto, name))); err != nil {
				t.Skip("this Go has no such generator:", err)
			}
			if err := os.CopyFS(dir, os.DirFS("testdata/compare")); err != nil {
				t.Fatal(err)
			}
			files, _ := filepath.Glob(filepath.Join(dir, "*.go"))
			generator := filepath.Join(dir, "generator.exe")
			run(t, ".", append([]string{"go", "build", "-o", generator}, files...)...)
			args := []string{generator}
			for _, level := range levels() {
				args = append(args, level.String())
			}
			if got := run(t, ".", args...); !strings.HasPrefix(got, "no larger: ") {
				t.Error(got)
			}
		})
	}
}
