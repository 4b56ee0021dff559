package adopt

import (
	"bytes"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"

	"golang.org/x/mod/sumdb/dirhash"
)

const recordFile = "regalloc-wazero.json"

// A record is what the copy remembers, so that any clone of the module can undo it.
type record struct {
	Before  requirements
	Enabled string // the digest of the go.mod that differs from Before only by our doing
	Copy    string // the digest of the copy
}

func (r record) canRestore(found requirements) bool { return r.Enabled == digest(found.Mod) }

// readRecord refuses a folder that holds anything of the user's, since it will be deleted.
func readRecord(dir string) (r record, hasCopy bool, err error) {
	if _, err := os.Lstat(dir); errors.Is(err, fs.ErrNotExist) {
		return r, false, nil
	}
	text, err := os.ReadFile(filepath.Join(dir, recordFile))
	if err == nil {
		err = json.Unmarshal(text, &r)
	}
	if err != nil {
		return r, true, fmt.Errorf("%s is in the way, and is not a copy that this command wrote: %w", dir, err)
	}
	now, err := digestFolder(dir)
	if err == nil && now != r.Copy {
		err = fmt.Errorf("%s has changes that would be lost: undo them, or delete the folder", dir)
	}
	return r, true, err
}

// seal completes a copy.
func (r *record) seal(dir string) (err error) {
	const keepLineEnds = "* -text linguist-vendored\n" // git must not change the digest
	if err := os.WriteFile(filepath.Join(dir, ".gitattributes"), []byte(keepLineEnds), 0o666); err != nil {
		return err
	}
	if r.Copy, err = digestFolder(dir); err != nil {
		return err
	}
	return r.write(dir)
}

func (r *record) write(dir string) error {
	text, err := json.MarshalIndent(r, "", "\t")
	if err != nil {
		return err
	}
	return os.WriteFile(filepath.Join(dir, recordFile), append(text, '\n'), 0o666)
}

// writeRecord notes the go.mod that the module is about to get, unless the user has had a hand in it.
func (m *module) writeRecord(wanted requirements) error {
	if m.record.canRestore(m.found) {
		m.record.Enabled = digest(wanted.Mod)
	}
	return m.record.write(m.path(folder))
}

// digest overlooks the ends of lines, which git may change.
func digest(text []byte) string {
	return fmt.Sprintf("%x", sha256.Sum256(bytes.ReplaceAll(text, []byte("\r\n"), []byte("\n"))))
}

// digestFolder leaves out the record, and the hidden files that editors and file managers leave about.
func digestFolder(dir string) (string, error) {
	files, err := dirhash.DirFiles(dir, "")
	if err != nil {
		return "", err
	}
	files = slices.DeleteFunc(files, func(name string) bool { return name == recordFile || path.Base(name)[0] == '.' })
	return dirhash.Hash1(files, func(name string) (io.ReadCloser, error) { return os.Open(filepath.Join(dir, name)) })
}
