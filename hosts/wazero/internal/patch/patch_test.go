package patch

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func TestAChangeNeedsItsTextExactlyOnce(t *testing.T) {
	for text, want := range map[string]string{
		"package b": changeNotice + "package x\n", "package c": "", "package bb": "",
	} {
		original, patched := filepath.Join(t.TempDir(), "original"), filepath.Join(t.TempDir(), "patched")
		if err := os.WriteFile(original, []byte(text), 0o644); err != nil {
			t.Fatal(err)
		}
		err := changeFile(original, patched, []change{{"b", "x"}})
		got, _ := os.ReadFile(patched)
		refused := err != nil && strings.Contains(err.Error(), Version)
		if string(got) != want || refused != (want == "") {
			t.Errorf("%q became %q (%v), want %q", text, got, err, want)
		}
	}
}

func TestOnlyOurStaleFilesAreRemoved(t *testing.T) {
	dir := t.TempDir()
	files := map[string]bool{Prefix + "gone.go": false, "theirs.go": true}
	for name := range files {
		if err := os.WriteFile(filepath.Join(dir, name), nil, 0o644); err != nil {
			t.Fatal(err)
		}
	}
	if err := addFiles(dir, []string{"backend"}); err != nil {
		t.Fatal(err)
	}
	files[Prefix+"allocate.go"] = true
	for name, want := range files {
		if _, err := os.Stat(filepath.Join(dir, name)); (err == nil) != want {
			t.Errorf("%s: %v, want it there: %v", name, err, want)
		}
	}
}
