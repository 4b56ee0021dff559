package main

import (
	"encoding/csv"
	"fmt"
	"os"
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
	wantIn(t, invoke(t, exitOK, "", "explain", "-splitting", "off", example),
		"edits at baseline", "edits at fast", "edits at default", "edits at best", "<li>%scale from ")
	two := sum + strings.Replace(sum, "func sum", "func other", 1)
	wantIn(t, invoke(t, exitOK, two, "explain", "-"), `id="index"`, "<h1>sum ", "<h1>other ")
	if page := invoke(t, exitOK, two, "explain", "-", "-func", "other"); strings.Contains(page, "<h1>sum ") {
		t.Error("-func does not leave the other function out")
	}
	path := fileOf(t, sum)
	invoke(t, exitBadInput, sum+twoInOneRegister, "explain", "-o", path, "-")
	invoke(t, exitBadInput, sum, "explain", "-o", path, "-func", "absent", "-")
	invoke(t, exitWrongCall, "", "explain", "-o", path, path)
	if kept, err := os.ReadFile(path); err != nil || string(kept) != sum {
		t.Errorf("a failure changed the output file: %v", err)
	}
}
