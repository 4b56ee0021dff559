package regalloc_test

import (
	"context"
	"io/fs"
	"os"
	"path"
	"regexp"
	"strings"
	"testing"

	"github.com/regalloc/regalloc"
	"github.com/regalloc/regalloc/internal/golden"
	"github.com/regalloc/regalloc/ir/text"
)

const architecturePage = "docs/architecture.md"

func readText(t *testing.T, name string) string {
	t.Helper()
	data, err := os.ReadFile(name)
	if err != nil {
		t.Fatal(err)
	}
	return string(data)
}

// A comment on the page names what the block under it shows. With -update the blocks are rewritten.
func TestArchitectureShowsTheRealDumps(t *testing.T) {
	const file = "internal/stagetest/testdata/loop.ra"
	source := readText(t, file)
	units, err := text.Parse(file, source)
	if err != nil {
		t.Fatal(err)
	}
	shown := map[string]string{"source": source}
	alloc := regalloc.New(units[0].Target)
	alloc.Options.Dump = ^regalloc.Dumps(0)
	alloc.Options.OnDump = func(which regalloc.Dumps, dump string) { shown[which.String()] += dump }
	result, err := alloc.Allocate(context.Background(), units[0].Func, regalloc.Default)
	if err != nil {
		t.Fatal(err)
	}
	shown["allocation"] = text.Listing(units[0].Target, &result.Allocation, nil)

	page := readText(t, architecturePage)
	for name, dump := range shown {
		start := "<!-- " + name + " -->\n```\n"
		before, rest, found := strings.Cut(page, start)
		if !found {
			t.Fatalf("the page does not show %q", name)
		}
		_, after, _ := strings.Cut(rest, "```")
		page = before + start + dump + "```" + after
	}
	golden.Compare(t, architecturePage, page)
}

func TestArchitectureListsEveryPackage(t *testing.T) {
	_, section, _ := strings.Cut(readText(t, architecturePage), "\n## Packages\n")
	section, _, _ = strings.Cut(section, "\n## ")
	listed := map[string]bool{}
	for _, cell := range regexp.MustCompile("(?m)^\\| `([^|]*)` \\|").FindAllStringSubmatch(section, -1) {
		for _, dir := range strings.Split(cell[1], "`, `") {
			listed[dir] = true
			if _, err := os.Stat(dir); err != nil {
				t.Errorf("the page lists %s: %v", dir, err)
			}
		}
	}
	err := fs.WalkDir(os.DirFS("."), ".", func(name string, entry fs.DirEntry, err error) error {
		if err != nil {
			return err
		}
		if entry.IsDir() && name != "." && (entry.Name() == "testdata" || entry.Name()[0] == '.') {
			return fs.SkipDir
		}
		// A host is listed as a module, and not by its packages.
		counts := entry.Name() == "go.mod" || path.Ext(name) == ".go" && !strings.HasPrefix(name, "hosts/")
		if dir := path.Dir(name); counts && !listed[dir] {
			t.Errorf("%s does not list %s", architecturePage, dir)
			listed[dir] = true
		}
		return nil
	})
	if err != nil {
		t.Fatal(err)
	}
}
