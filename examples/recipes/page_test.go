package recipes

import (
	"os"
	"path"
	"regexp"
	"strings"
	"testing"
)

// Each section of the page links to its test, and its code is a run of that test's lines.
func TestThePageShowsTheTestedCode(t *testing.T) {
	page, err := os.ReadFile("../../docs/recipes.md")
	if err != nil {
		t.Fatal(err)
	}
	link, code := regexp.MustCompile(`\]\((\S+_test\.go)\)`), regexp.MustCompile("(?s)```go\n(.*?)```")
	sections := strings.Split(string(page), "\n## ")[1:]
	if len(sections) == 0 {
		t.Fatal("the page has no recipe")
	}
	for _, section := range sections {
		title, _, _ := strings.Cut(section, "\n")
		file, blocks := link.FindStringSubmatch(section), code.FindAllStringSubmatch(section, -1)
		if file == nil || blocks == nil {
			t.Fatalf("%q lacks a link to its test, or code", title)
		}
		source, err := os.ReadFile(path.Join("../../docs", file[1]))
		if err != nil {
			t.Fatal(err)
		}
		for _, block := range blocks {
			if !strings.Contains(strings.ReplaceAll(string(source), "\n\t\t", "\n"), "\n"+block[1]) {
				t.Errorf("the code of %q is not in %s", title, file[1])
			}
		}
	}
}
