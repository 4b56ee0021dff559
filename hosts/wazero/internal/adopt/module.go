package adopt

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"github.com/regalloc/regalloc/hosts/wazero/internal/gotool"
	"golang.org/x/mod/modfile"
)

// A module is someone's, while it is being changed.
type module struct {
	*transaction
	found  requirements
	parsed *modfile.File // found.Mod

	hasCopy bool
	record  record

	isTidy, isVendored bool // known after survey
}

// change runs work on the module around dir, and undoes all that it did if it fails.
func change(ctx context.Context, dir string, work func(*module) ([]string, error)) ([]string, error) {
	m, err := open(ctx, dir)
	if err != nil {
		return nil, err
	}
	report, err := work(m)
	if err == nil {
		return report, m.commit()
	}
	if ctx.Err() != nil {
		err = context.Cause(ctx)
	}
	if stuck := m.rollBack(); stuck != nil {
		return nil, errors.Join(err, stuck)
	}
	return nil, fmt.Errorf("%w\nThe module is unchanged", err)
}

func open(ctx context.Context, dir string) (*module, error) {
	name, err := gotool.Alone(dir).Output(ctx, "env", "GOMOD")
	if err != nil {
		return nil, err
	}
	if name == "" || name == os.DevNull {
		return nil, errors.New("there is no go.mod in this folder or above it")
	}
	root, m := filepath.Dir(name), new(module)
	if m.found, err = readRequirements(root); err != nil {
		return nil, err
	}
	if m.parsed, err = modfile.Parse(name, m.found.Mod, nil); err != nil {
		return nil, err
	}
	if m.record, m.hasCopy, err = readRecord(filepath.Join(root, folder)); err != nil {
		return nil, err
	}
	if !slices.ContainsFunc(m.parsed.Replace, isOurs) { // any copy is left over, so this is the state to come back to
		m.record = record{Before: m.found, Enabled: digest(m.found.Mod)}
	}
	m.transaction, err = begin(root)
	return m, err
}

// survey finds what must stay true of the module.
func (m *module) survey(ctx context.Context) error {
	asFound, err := m.sketch(ctx, m.found, noEdit)
	if err != nil {
		return err
	}
	_, err = asFound.Output(ctx, "mod", "tidy", "-diff")
	m.isTidy = err == nil
	m.isVendored, err = m.checkVendor(ctx, asFound)
	return err
}

// workspaceOf returns the go.work that governs dir, or an empty one.
func workspaceOf(ctx context.Context, dir string) (name string, work *modfile.WorkFile, err error) {
	name, err = gotool.Tool{Dir: dir}.Output(ctx, "env", "GOWORK")
	if err != nil || name == "" || name == "off" {
		return name, new(modfile.WorkFile), err
	}
	text, err := os.ReadFile(name)
	if err == nil {
		work, err = modfile.ParseWork(name, text, nil)
	}
	return name, work, err
}
