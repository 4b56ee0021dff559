// Package patch makes a copy of wazero with the adapter in it, and runs the go command on a module with that copy.
//
//	workspace, err := patch.Open()
//	command, err := workspace.Go("path/to/a/module", "build", ".")
//
// wazero's allocator is internal, and Go allows no overlay on the module cache. So the module is copied, a few of its
// lines are changed, and the files of the folder _overlay are added to its packages.
package patch

import (
	"bytes"
	"crypto/sha256"
	"errors"
	"fmt"
	"go/format"
	"io/fs"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
)

// changeNotice starts each file of wazero's that is changed, as its licence asks.
const changeNotice = "// This file was changed by " + HostModule + ".\n\n"

// Prefix starts the name of each file that is added to wazero.
const Prefix = "ra_"

// Packages returns the folders of wazero that get files of ours.
func (w *Workspace) Packages() (dirs []string) {
	for _, dir := range slices.Sorted(maps.Keys(additions)) {
		dirs = append(dirs, filepath.Join(w.Wazero, dir))
	}
	return dirs
}

// changedFiles digests the names of the files that are changed. It is in the name of the copy, since apply would not
// restore a file that another version of this package changed.
func changedFiles() string {
	return fmt.Sprintf("%.4x", sha256.Sum256(fmt.Append(nil, slices.Sorted(maps.Keys(changes)))))
}

// apply brings a copy of wazero up to date with the changes and the overlay.
func apply(original, patched string) error {
	for name, list := range changes {
		if err := changeFile(filepath.Join(original, name), filepath.Join(patched, name), list); err != nil {
			return err
		}
	}
	for dir, folders := range additions {
		if err := addFiles(filepath.Join(patched, dir), folders); err != nil {
			return err
		}
	}
	return nil
}

// copyOnce copies under another name first, so that a copy that was cut short is never taken for a whole one.
func copyOnce(original, patched string) error {
	if _, err := os.Stat(patched); !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	partial, err := os.MkdirTemp(filepath.Dir(patched), "partial")
	if err != nil {
		return err
	}
	if err = os.CopyFS(partial, os.DirFS(original)); err == nil {
		err = os.Rename(partial, patched)
	}
	if errors.Is(err, fs.ErrExist) { // another process was quicker
		err = nil
	}
	return errors.Join(err, os.RemoveAll(partial))
}

func changeFile(original, patched string, list []change) error {
	text, err := os.ReadFile(original)
	if err != nil {
		return err
	}
	for _, c := range list {
		if n := bytes.Count(text, []byte(c.old)); n != 1 {
			return fmt.Errorf("%s is not that of wazero %s: it has %q %d times", original, Version, c.old, n)
		}
		text = bytes.Replace(text, []byte(c.old), []byte(c.new), 1)
	}
	if text, err = format.Source(append([]byte(changeNotice), text...)); err != nil {
		return fmt.Errorf("%s: %w", patched, err)
	}
	return update(patched, text)
}

func addFiles(dir string, folders []string) error {
	stale, err := fs.Glob(os.DirFS(dir), Prefix+"*")
	if err != nil {
		return err
	}
	added := map[string]bool{}
	for _, folder := range folders {
		names, _ := fs.Glob(overlay, path.Join("_overlay", folder, "*.go"))
		for _, name := range names {
			text, _ := overlay.ReadFile(name)
			named := strings.Replace(string(text), "package isa\n", "package "+filepath.Base(dir)+"\n", 1)
			added[Prefix+path.Base(name)] = true
			err = errors.Join(err, update(filepath.Join(dir, Prefix+path.Base(name)), []byte(named)))
		}
	}
	for _, name := range stale {
		if !added[name] {
			err = errors.Join(err, os.Remove(filepath.Join(dir, name)))
		}
	}
	return err
}

// update leaves a file alone if it is right, since another build may be reading it.
func update(name string, text []byte) error {
	if old, err := os.ReadFile(name); err == nil && bytes.Equal(old, text) {
		return nil
	}
	return os.WriteFile(name, text, 0o644)
}
