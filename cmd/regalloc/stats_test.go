package main

import (
	"encoding/csv"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"
)

const example = "../../examples/sum.ra"

func TestStatsAgreeWithTheListing(t *testing.T) {
	formula := strings.Replace(sum, "func sum", "func -1-1", 1)
	out := invoke(t, exitOK, formula, "stats", "-csv", "-O", "fast,best", example, "-")
	rows, err := csv.NewReader(strings.NewReader(out)).ReadAll()
	if err != nil || len(rows) != 7 {
		t.Fatalf("%v, or not 7 rows:\n%s", err, out)
	}
	cell := func(row int, name string) float64 {
		x, err := strconv.ParseFloat(rows[row][slices.Index(rows[0], name)], 64)
		if err != nil {
			t.Fatal(err)
		}
		return x
	}
	listing := invoke(t, exitOK, "", "alloc", "-O", "best", example)
	for name, edit := range map[string]string{"moves": "= move", "stores": "= store", "reloads": "= load"} {
		if want := strings.Count(listing, edit); cell(2, name) != float64(want) {
			t.Errorf("%s is %v, and the listing has %d", name, cell(2, name), want)
		}
	}
	if !strings.Contains(listing, fmt.Sprintf("[cost=%v]", cell(2, "cost"))) ||
		cell(6, "cost") != cell(2, "cost")+cell(4, "cost") ||
		fmt.Sprintf("%.3f", cell(2, "cost")/cell(1, "cost")) != fmt.Sprintf("%.3f", cell(2, "cost_ratio")) {
		t.Errorf("a cost, its total or its ratio is wrong:\n%s", out)
	}
	if rows[3][1] != "'-1-1" {
		t.Errorf("a spreadsheet would compute %s", rows[3][1])
	}
	invoke(t, exitWrongCall, "", "stats", "-O", "fast,", example)
}

func TestExplain(t *testing.T) {
	page := invoke(t, exitOK, "", "explain", "-splitting", "off", example)
	for _, want := range []string{
		"<h3>baseline", "<h3>fast", "<h3>default", "<h3>best", "Round 1 refused", "<td>%scale<td>",
	} {
		if !strings.Contains(page, want) {
			t.Errorf("the page lacks %s", want)
		}
	}
	path := filepath.Join(t.TempDir(), "sum.ra")
	if err := os.WriteFile(path, []byte(sum), 0o600); err != nil {
		t.Fatal(err)
	}
	huge := strings.Replace(sum, "done:\n", "done:\n"+strings.Repeat("nop\n", maxPageInsts), 1)
	invoke(t, exitBadInput, huge, "explain", "-o", path, "-")
	invoke(t, exitBadInput, sum, "explain", "-o", path, "-func", "absent", "-")
	invoke(t, exitWrongCall, "", "explain", "-o", path, path)
	if kept, err := os.ReadFile(path); err != nil || string(kept) != sum {
		t.Errorf("a failure changed the output file: %v", err)
	}
}
