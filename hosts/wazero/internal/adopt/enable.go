// Package adopt puts a patched wazero into someone's module, and takes it out again.
//
//	report, err := adopt.Enable(ctx, ".", "v1.2.3")
//
// The copy goes into a folder of the module, and go.mod gets a replace that points at it. A change is all or nothing.
package adopt

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/regalloc/regalloc/hosts/wazero/internal/gotool"
	"github.com/regalloc/regalloc/hosts/wazero/internal/patch"
	"golang.org/x/mod/modfile"
	"golang.org/x/mod/semver"
)

const (
	folder      = "wazero-regalloc"
	replacement = "./" + folder
	knownWazero = patch.Module + "@" + patch.Version
)

// Enable gives the module around dir a patched wazero, which requires that version of hosts/wazero. If it has one
// already, that is brought up to date. It returns lines that say what it did.
func Enable(ctx context.Context, dir, hostVersion string) (report []string, err error) {
	return change(ctx, dir, func(m *module) ([]string, error) { return m.enable(ctx, hostVersion) })
}

func (m *module) enable(ctx context.Context, hostVersion string) ([]string, error) {
	if err := m.refuseOwnReplace(ctx); err != nil {
		return nil, err
	}
	probe, err := m.sketch(ctx, m.found, dropReplace)
	if err != nil {
		return nil, err
	}
	raised, err := m.checkVersion(ctx, probe.Tool)
	if err != nil {
		return nil, err
	}
	if err := m.survey(ctx); err != nil {
		return nil, err
	}
	if err := m.putCopy(ctx, probe.Tool, hostVersion); err != nil {
		return nil, err
	}
	enabled, err := m.resolve(ctx, addReplace, knownWazero, patch.HostModule+"/allocator@"+hostVersion)
	if err != nil {
		return nil, err
	}
	if err := checkBuild(ctx, enabled.Tool, raised); err != nil {
		return nil, err
	}
	wanted, err := enabled.read()
	if err != nil {
		return nil, err
	}
	if err := m.writeRecord(wanted); err != nil {
		return nil, err
	}
	report, err := m.putRequirements(ctx, wanted)
	wrote := fmt.Sprintf("wrote %s: wazero %s and its licence, with regalloc's allocator", folder, patch.Version)
	return slices.Concat([]string{wrote}, report, []string{"Commit these. The go command now uses the allocator."}), err
}

// addReplace names the version, so that the copy never holds back an upgrade of wazero.
func addReplace(file *modfile.File) error {
	return file.AddReplace(patch.Module, patch.Version, replacement, "")
}

func isOurs(r *modfile.Replace) bool { return r.Old.Path == patch.Module && r.New.Path == replacement }

func (m *module) refuseOwnReplace(ctx context.Context) error {
	isTheirs := func(r *modfile.Replace) bool { return r.Old.Path == patch.Module && !isOurs(r) }
	if slices.ContainsFunc(m.parsed.Replace, isTheirs) {
		return patch.Replaced(m.path(goMod))
	}
	name, work, err := workspaceOf(ctx, m.root)
	if err == nil && slices.ContainsFunc(work.Replace, isTheirs) {
		return patch.Replaced(name)
	}
	return err
}

// checkVersion reports whether wazero must be raised. That is allowed where an older one is only the least that a
// library asks for, and not where the module chose it.
func (m *module) checkVersion(ctx context.Context, probe gotool.Tool) (raised bool, err error) {
	graph, err := probe.Output(ctx, "mod", "graph")
	if err != nil {
		return false, err
	}
	if !strings.Contains(graph, " "+patch.Module+"@") {
		return false, fmt.Errorf("the module in %s does not depend on %s", m.root, patch.Module)
	}
	wazero, err := probe.Module(ctx, patch.Module)
	if err != nil || wazero.Version == patch.Version {
		return false, err
	}
	isLibrarysDemand := func(edge string) bool {
		from, to, _ := strings.Cut(edge, " ")
		return strings.Contains(from, "@") && to == patch.Module+"@"+wazero.Version // the main module has no version
	}
	isOlder := semver.Compare(wazero.Version, patch.Version) < 0
	if isOlder && wazero.Indirect && slices.ContainsFunc(strings.Split(graph, "\n"), isLibrarysDemand) {
		return true, nil
	}
	return false, patch.UnknownVersion(m.root, wazero.Version)
}

// putCopy has no effect on builds until go.mod points at the copy.
func (m *module) putCopy(ctx context.Context, probe gotool.Tool, hostVersion string) error {
	original, err := probe.Download(ctx, knownWazero)
	if err != nil {
		return err
	}
	if err := patch.Export(original, m.staged(folder), hostVersion); err != nil {
		return err
	}
	if err := m.record.seal(m.staged(folder)); err != nil {
		return err
	}
	return m.put(folder)
}

// checkBuild builds the copy and, if wazero was raised, the libraries that import it. The module's own packages may be
// half written.
func checkBuild(ctx context.Context, tool gotool.Tool, raised bool) error {
	build := []string{"build", patch.Module}
	if raised {
		const libraries = `{{if and .Module (not .Module.Main)}}{{.ImportPath}} {{join .Imports " "}}{{end}}`
		list, err := tool.Output(ctx, "list", "-e", "-deps", "-f", libraries, "./...")
		if err != nil {
			return err
		}
		for line := range strings.Lines(list) {
			if name, imports, _ := strings.Cut(line, " "); strings.Contains(imports, patch.Module) {
				build = append(build, name)
			}
		}
	}
	_, err := tool.Output(ctx, build...)
	return err
}
