package adopt

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
)

// A transaction replaces files and folders of one folder, by renaming alone, and can put the old ones back.
type transaction struct {
	root    string
	scratch string // in root, since a rename cannot leave its file system
	renames []rename
}

type rename struct{ from, to string }

// begin also keeps two transactions from running at once.
func begin(root string) (*transaction, error) {
	t := &transaction{root: root, scratch: filepath.Join(root, ".regalloc-wazero")}
	err := os.Mkdir(t.scratch, 0o777)
	if errors.Is(err, fs.ErrExist) {
		return nil, fmt.Errorf("another run is at work, or one was killed: "+
			"then take back any file named old-* from %s, and delete that folder", t.scratch)
	}
	return t, err
}

func (t *transaction) path(name string) string { return filepath.Join(t.root, name) }

// staged returns where to prepare what put moves to root.
func (t *transaction) staged(name string) string { return filepath.Join(t.scratch, name) }

// put replaces each name in root with what is staged for it, or with nothing.
func (t *transaction) put(names ...string) error {
	for _, name := range names {
		if err := t.setAside(name); err != nil && !errors.Is(err, fs.ErrNotExist) {
			return err
		}
		if err := t.move(t.staged(name), t.path(name)); err != nil && !errors.Is(err, fs.ErrNotExist) {
			return err
		}
	}
	return nil
}

// setAside also hands the permissions on.
func (t *transaction) setAside(name string) error {
	old, err := os.Lstat(t.path(name))
	if err != nil {
		return err
	}
	if old.Mode()&fs.ModeSymlink != 0 {
		return fmt.Errorf("%s is a symbolic link, which would be lost", t.path(name))
	}
	if err := t.move(t.path(name), t.staged("old-"+name)); err != nil {
		return err
	}
	return os.Chmod(t.staged(name), old.Mode())
}

func (t *transaction) move(from, to string) error {
	err := os.Rename(from, to)
	if err == nil {
		t.renames = append(t.renames, rename{from, to})
	}
	return err
}

func (t *transaction) commit() error { return os.RemoveAll(t.scratch) }

func (t *transaction) rollBack() error {
	for _, r := range slices.Backward(t.renames) {
		if err := os.Rename(r.to, r.from); err != nil {
			return fmt.Errorf("the old files are in %s, and could not be put back: %w", t.scratch, err)
		}
	}
	return os.RemoveAll(t.scratch)
}
