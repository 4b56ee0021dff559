package regalloc_test

import (
	"crypto/sha256"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
)

// sqlite is the last release that runs on wazero. It asks for an older one than the adapter knows.
const sqlite = "github.com/ncruces/go-sqlite3@v0.32.0"

const sqliteProgram = `package main

import (
	"fmt"

	"github.com/ncruces/go-sqlite3"
	_ "github.com/ncruces/go-sqlite3/embed"
)

func main() {
	db, err := sqlite3.Open(":memory:")
	if err != nil {
		fmt.Println(err)
		return
	}
	query, _, _ := db.Prepare("SELECT 6 * 7")
	query.Step()
	fmt.Println(query.ColumnInt(0))
}
`

const wazeroProgram = `package main

import (
	"context"
	"fmt"

	"` + wazero + `"
)

func main() {
	const oneFunction = "\x00asm\x01\x00\x00\x00\x01\x04\x01\x60\x00\x00\x03\x02\x01\x00\x0a\x04\x01\x02\x00\x0b"
	_, err := wazero.NewRuntime(context.TODO()).CompileModule(context.TODO(), []byte(oneFunction))
	fmt.Println(err)
}
`

func (r release) command(subcommand string) []string {
	return []string{"go", "run", wazeroHost + "/cmd/regalloc-wazero@" + r.version, subcommand}
}

// contents digests each file and names each folder.
func (s shell) contents() map[string][sha256.Size]byte {
	all := map[string][sha256.Size]byte{}
	s.must(fs.WalkDir(os.DirFS(s.dir), ".", func(name string, entry fs.DirEntry, err error) error {
		var content []byte
		switch {
		case name == ".git":
			return fs.SkipDir
		case err == nil && !entry.IsDir():
			content, err = os.ReadFile(filepath.Join(s.dir, name))
		}
		all[name] = sha256.Sum256(content)
		return err
	}))
	return all
}

func (s shell) expectContents(when string, want map[string][sha256.Size]byte) {
	s.Helper()
	if diff := cmp.Diff(want, s.contents()); diff != "" {
		s.Errorf("%s, the files differ:\n%s", when, diff)
	}
}

// expectAllocator tells whether the adapter is in a program by whether it minds a level that does not exist.
func (s shell) expectAllocator(when string, want bool) {
	s.Helper()
	got := s.with("WAZERO_REGALLOC=worst").run("go", "run", ".")
	if strings.Contains(got, `"worst" is not one of`) != want {
		s.Errorf("%s, the program printed %q, and should have the allocator: %v", when, got, want)
	}
}

func testSQLiteProgram(t *testing.T, r release) {
	user := r.newModule(t, sqliteProgram, sqlite)
	user.run("go", "mod", "tidy")
	before := user.contents()
	report := user.run(r.command("enable")...)
	for _, want := range []string{"wrote wazero-regalloc", "+ " + wazero + " v1.12.0", "+ replace", "go.sum"} {
		if !strings.Contains(report, want) {
			t.Errorf("the report does not have %q:\n%s", want, report)
		}
	}
	user.expectAllocator("once enabled", true)
	if got := user.with("WAZERO_REGALLOC=fast").run("go", "run", "."); got != "42" {
		t.Errorf("the query gave %q", got)
	}
	user.run(r.command("disable")...)
	user.expectContents("once disabled", before)
}

func testEnabling(t *testing.T, r release) {
	for name, test := range map[string]func(shell, release){
		"everyday commands": testEverydayCommands, "vendor": testVendoredModule, "later changes": testLaterChanges,
	} {
		t.Run(name, func(t *testing.T) { test(r.newModule(t, wazeroProgram, wazero+"@v1.12.0"), r) })
	}
	testRefusals(t, r)
}

func testEverydayCommands(user shell, r release) {
	user.run("go", "mod", "tidy")
	before := user.contents()
	user.run(r.command("enable")...)
	enabled := user.contents()
	if _, kept := enabled["wazero-regalloc/LICENSE"]; !kept {
		user.Error("the copy has no licence")
	}
	if unformatted := user.run("gofmt", "-l", "."); unformatted != "" {
		user.Errorf("gofmt would change %s", unformatted)
	}
	user.run(r.command("enable")...)
	user.expectContents("once enabled again", enabled)
	user.run("go", "mod", "tidy")
	user.expectContents("once tidied", enabled)

	user.commitAll()
	teammate := shell{user.T, user.TempDir(), r.env}
	user.run("git", "clone", ".", teammate.dir)
	teammate.expectAllocator("in a fresh clone", true)
	foreign := teammate.with("GOOS=windows", "GOARCH=arm64").run("go", "list", "-deps", ".")
	if !strings.Contains(foreign, wazeroHost) {
		user.Errorf("a build for another machine has only\n%s", foreign)
	}
	for range 2 {
		teammate.run(r.command("disable")...)
		teammate.expectContents("once disabled", before)
	}
}

func testVendoredModule(user shell, r release) {
	user.run("go", "mod", "vendor")
	before := user.contents()
	user.run(r.command("enable")...)
	enabled := user.contents()
	user.run("go", "mod", "vendor")
	user.expectContents("once vendored again", enabled)
	user.with("GOPROXY=off", "GOMODCACHE="+user.TempDir()).expectAllocator("from vendor alone", true)
	user.run(r.command("disable")...)
	user.expectContents("once disabled", before)
}

func testLaterChanges(user shell, r release) {
	user.run(r.command("enable")...)
	user.run("go", "get", "github.com/google/go-cmp@v0.7.0")
	user.run("go", "mod", "edit", "-exclude", "example.com/theirs@v1.0.0")
	user.run(r.command("enable")...)

	user.write("wazero-regalloc/theirs.go", []byte("package wazero\n"))
	user.expectRefusal(r.command("disable"), "has changes that would be lost")
	user.must(os.Remove(filepath.Join(user.dir, "wazero-regalloc", "theirs.go")))

	user.run(r.command("disable")...)
	got := user.run("go", "mod", "edit", "-print")
	if !strings.Contains(got, "go-cmp") || !strings.Contains(got, "exclude") || strings.Contains(got, "regalloc") {
		user.Errorf("go.mod should keep their changes and lose ours:\n%s", got)
	}
	user.expectAllocator("once disabled", false)
}

func (s shell) expectRefusal(command []string, says string) {
	s.Helper()
	before := s.contents()
	if out, errs, err := s.try(command...); err == nil || out != "" || !strings.Contains(errs, says) {
		s.Errorf("it printed %q and %q (%v), want only %q", out, errs, err, says)
	}
	s.expectContents("once refused", before)
}

func testRefusals(t *testing.T, r release) {
	const fork = wazero + "=./fork"
	for says, prepare := range map[string]func(user *shell){
		"there is no go.mod":              func(user *shell) { user.dir = user.TempDir() },
		"does not depend on":              func(user *shell) { user.run("go", "get", wazero+"@none") },
		"has v1.11.0":                     func(user *shell) { user.run("go", "get", wazero+"@v1.11.0") },
		"go.mod has a replace of its own": func(user *shell) { user.run("go", "mod", "edit", "-replace", fork) },
		"go.work has a replace of its own": func(user *shell) {
			*user = user.with("GOWORK=")
			user.run("go", "work", "init", ".")
			user.run("go", "work", "edit", "-replace", fork)
		},
		"is in the way": func(user *shell) { user.write("wazero-regalloc/notes.txt", nil) },
		"vendor has changes": func(user *shell) {
			user.run("go", "mod", "vendor")
			user.write("vendor/"+wazero+"/theirs.go", []byte("package wazero\n"))
		},
		"The module is unchanged": func(user *shell) { // fails only once the copy is in place
			user.write("empty/go.mod", []byte("module "+module+"\n"))
			user.run("go", "mod", "edit", "-replace", module+"=./empty")
		},
	} {
		t.Run(says, func(t *testing.T) {
			user := r.newModule(t, wazeroProgram, wazero+"@v1.12.0")
			prepare(&user)
			user.expectRefusal(r.command("enable"), says)
		})
	}
}
