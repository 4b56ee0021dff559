package adopt

import (
	"context"
	"errors"
	"slices"

	"github.com/regalloc/regalloc/hosts/wazero/internal/patch"
	"golang.org/x/mod/modfile"
)

// Disable undoes [Enable], and returns lines that say what it did. The module's files become what they were, unless
// go.mod has been changed since: then it loses only what is ours.
func Disable(ctx context.Context, dir string) (report []string, err error) {
	return change(ctx, dir, func(m *module) ([]string, error) { return m.disable(ctx) })
}

func (m *module) disable(ctx context.Context) ([]string, error) {
	if !m.hasCopy && !slices.ContainsFunc(m.parsed.Replace, isOurs) {
		return []string{"The allocator is not enabled in " + m.root + "."}, nil
	}
	if err := m.survey(ctx); err != nil {
		return nil, err
	}
	wanted, verdict := m.record.Before, "The module is as it was before."
	if !m.record.canRestore(m.found) {
		verdict = "go.mod had other changes. They are kept, and so is any version that was raised."
		var err error
		if wanted, err = m.withoutOurs(ctx); err != nil {
			return nil, err
		}
	}
	report, err := m.putRequirements(ctx, wanted)
	if err != nil {
		return nil, err
	}
	if m.hasCopy {
		report = append(report, "removed "+folder)
	}
	return append(report, verdict), m.put(folder)
}

func (m *module) withoutOurs(ctx context.Context) (requirements, error) {
	var wazero []string // its checksum went with the replace
	for _, r := range m.parsed.Require {
		if r.Mod.Path == patch.Module {
			wazero = []string{r.Mod.String()}
		}
	}
	disabled, err := m.resolve(ctx, dropOurs, wazero...)
	if err != nil {
		return requirements{}, err
	}
	return disabled.read()
}

func dropReplace(file *modfile.File) (err error) {
	for _, r := range file.Replace {
		if isOurs(r) {
			err = errors.Join(err, file.DropReplace(r.Old.Path, r.Old.Version))
		}
	}
	return err
}

// dropOurs keeps what the module has come to import itself.
func dropOurs(file *modfile.File) error {
	err := dropReplace(file)
	for _, path := range []string{patch.HostModule, patch.LibraryModule} {
		if slices.ContainsFunc(file.Require, func(r *modfile.Require) bool { return r.Mod.Path == path && !r.Indirect }) {
			break // the host needs the library
		}
		err = errors.Join(err, file.DropRequire(path))
	}
	return err
}
