package adopt

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/regalloc/regalloc/hosts/wazero/internal/gotool"
	"golang.org/x/mod/modfile"
)

const goMod, goSum = "go.mod", "go.sum"

// requirements are the contents of a go.mod and a go.sum. A file that does not exist is nil.
type requirements struct{ Mod, Sum []byte }

func readRequirements(dir string) (r requirements, err error) {
	if r.Mod, err = os.ReadFile(filepath.Join(dir, goMod)); err != nil {
		return r, err
	}
	if r.Sum, err = os.ReadFile(filepath.Join(dir, goSum)); errors.Is(err, fs.ErrNotExist) {
		err = nil
	}
	return r, err
}

func (r requirements) write(dir string) error {
	err := os.WriteFile(filepath.Join(dir, goMod), r.Mod, 0o666)
	if err == nil && r.Sum != nil {
		err = os.WriteFile(filepath.Join(dir, goSum), r.Sum, 0o666)
	}
	return err
}

// A sketch is the go command at work on the module's source, with requirements that are not yet the module's.
type sketch struct {
	gotool.Tool
	dir string
}

func (s sketch) read() (requirements, error) { return readRequirements(s.dir) }

// An edit changes a go.mod.
type edit func(*modfile.File) error

func noEdit(*modfile.File) error { return nil }

func (m *module) sketch(ctx context.Context, r requirements, change edit) (s sketch, err error) {
	file, err := modfile.Parse(goMod, r.Mod, nil)
	if err != nil {
		return s, err
	}
	if err := change(file); err != nil {
		return s, err
	}
	file.Cleanup()
	r.Mod = modfile.Format(file.Syntax)
	if s.dir, err = os.MkdirTemp(m.scratch, "sketch"); err != nil {
		return s, err
	}
	if err := r.write(s.dir); err != nil {
		return s, err
	}
	s.Tool, err = gotool.Alone(m.root).WithModfile(ctx, filepath.Join(s.dir, goMod))
	return s, err
}

// resolve sketches the module with an edit, and with all that the packages need. A tidy module stays tidy.
func (m *module) resolve(ctx context.Context, change edit, packages ...string) (sketch, error) {
	s, err := m.sketch(ctx, m.found, change)
	if err == nil && len(packages) > 0 {
		_, err = s.Output(ctx, append([]string{"get"}, packages...)...)
	}
	if err == nil && m.isTidy {
		_, err = s.Output(ctx, "mod", "tidy")
	}
	return s, err
}

// putRequirements gives the module these requirements and the vendor folder to match, and says what that changed.
func (m *module) putRequirements(ctx context.Context, wanted requirements) (report []string, err error) {
	if err := wanted.write(m.staged("")); err != nil {
		return nil, err
	}
	names, report := []string{goSum, goMod}, describeChanges(m.found.Mod, wanted.Mod)
	if !bytes.Equal(m.found.Sum, wanted.Sum) {
		report = append(report, "updated "+goSum)
	}
	if m.isVendored {
		if err := m.stageVendor(ctx, wanted); err != nil {
			return nil, err
		}
		names, report = append(names, vendor), append(report, "updated "+vendor)
	}
	return report, m.put(names...)
}

// describeChanges lists the lines of go.mod that go and that come.
func describeChanges(before, after []byte) (report []string) {
	for _, side := range []struct {
		sign       string
		has, lacks []byte
	}{{"-", before, after}, {"+", after, before}} {
		others := map[string]bool{}
		for line := range bytes.Lines(side.lacks) {
			others[statement(line)] = true
		}
		for line := range bytes.Lines(side.has) {
			if text := statement(line); text != "" && !others[text] {
				report = append(report, fmt.Sprintf("%s: %s %s", goMod, side.sign, text))
			}
		}
	}
	return report
}

// statement returns a line of a go.mod, the same whether or not it is in a block of requirements.
func statement(line []byte) string {
	return string(bytes.Trim(bytes.TrimPrefix(line, []byte("require")), " \t\r\n()"))
}
