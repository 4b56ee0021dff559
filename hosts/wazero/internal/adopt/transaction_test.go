package adopt

import (
	"errors"
	"os"
	"path/filepath"
	"testing"
)

// started returns a transaction that has changed one file, removed one and added one.
func started(t *testing.T) *transaction {
	tx, err := begin(t.TempDir())
	if err != nil {
		t.Fatal(err)
	}
	err = errors.Join(
		os.WriteFile(tx.path("changed"), []byte("old"), 0o600), os.WriteFile(tx.path("removed"), []byte("old"), 0o600),
		os.WriteFile(tx.staged("changed"), []byte("new"), 0o666), os.WriteFile(tx.staged("added"), []byte("new"), 0o666),
		tx.put("changed", "removed", "added"))
	if err != nil {
		t.Fatal(err)
	}
	return tx
}

func listing(t *testing.T, dir string) (list string) {
	entries, err := os.ReadDir(dir)
	if err != nil {
		t.Fatal(err)
	}
	for _, entry := range entries {
		content, _ := os.ReadFile(filepath.Join(dir, entry.Name()))
		list += entry.Name() + "=" + string(content) + " "
	}
	return list
}

func TestATransactionIsAllOrNothing(t *testing.T) {
	for want, end := range map[string]func(*transaction) error{
		"added=new changed=new ": (*transaction).commit, "changed=old removed=old ": (*transaction).rollBack,
	} {
		tx := started(t)
		if err := end(tx); err != nil || listing(t, tx.root) != want {
			t.Errorf("the folder has %q (%v), want %q", listing(t, tx.root), err, want)
		}
	}
}

func TestAFileKeepsItsPermissions(t *testing.T) {
	tx := started(t)
	was, errWas := os.Stat(tx.staged("old-changed"))
	is, err := os.Stat(tx.path("changed"))
	if err = errors.Join(errWas, err); err != nil || is.Mode() != was.Mode() {
		t.Errorf("%v became %v (%v)", was, is, err)
	}
}

func TestOneTransactionAtATime(t *testing.T) {
	if _, err := begin(started(t).root); err == nil {
		t.Error("a second one began")
	}
}
