package patch

import (
	"errors"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"golang.org/x/mod/modfile"
)

// unneeded are the folders of wazero, at any depth, that no program imports from. They are most of its size.
var unneeded = []string{"testdata", "testcases", "testing", "integration_test", "example", "examples", "site"}

// Export writes a patched wazero that is fit to commit: the source that a program can import, and the licence.
// It requires that version of this module.
func Export(original, exported, hostVersion string) error {
	if err := copyImportable(original, exported); err != nil {
		return err
	}
	if err := apply(original, exported); err != nil {
		return err
	}
	return requireHost(filepath.Join(exported, "go.mod"), hostVersion)
}

func copyImportable(original, exported string) error {
	files := os.DirFS(original)
	return fs.WalkDir(files, ".", func(name string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil:
			return err
		case entry.IsDir() && slices.Contains(unneeded, entry.Name()):
			return fs.SkipDir
		case !isExported(name):
			return nil
		}
		text, err := fs.ReadFile(files, name)
		copied := filepath.Join(exported, name)
		return errors.Join(err, os.MkdirAll(filepath.Dir(copied), 0o777), os.WriteFile(copied, text, 0o666))
	})
}

func isExported(name string) bool {
	isSource := path.Ext(name) == ".s" || path.Ext(name) == ".go" && !strings.HasSuffix(name, "_test.go")
	return isSource || slices.Contains([]string{"LICENSE", "NOTICE", "go.mod"}, name)
}

func requireHost(name, version string) error {
	text, err := os.ReadFile(name)
	if err != nil {
		return err
	}
	file, err := modfile.Parse(name, append([]byte(changeNotice), text...), nil)
	if err != nil {
		return err
	}
	file.AddNewRequire(HostModule, version, false)
	return update(name, modfile.Format(file.Syntax))
}
