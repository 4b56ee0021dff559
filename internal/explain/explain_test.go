package explain

import (
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/regalloc/regalloc"
	"github.com/regalloc/regalloc/internal/gen"
	"github.com/regalloc/regalloc/ir"
)

func generated(t *testing.T, seed uint64) Func {
	t.Helper()
	tgt, f := gen.Valid(seed)
	allocator, page := regalloc.New(tgt), Func{Target: tgt}
	for _, level := range []regalloc.Level{regalloc.Baseline, regalloc.Fast, regalloc.Default} {
		result, err := allocator.Allocate(t.Context(), f, level)
		if err != nil {
			t.Fatal(err)
		}
		page.Results = append(page.Results, result.Clone())
	}
	return page
}

func TestColumnsAreLevelAndShowEveryEdit(t *testing.T) {
	for seed := range uint64(150) {
		f, heights := generated(t, seed), map[int]bool{}
		for _, r := range f.Results {
			c, err := newColumn(f, r)
			if err != nil {
				t.Fatal(err)
			}
			heights[c.Chart.Height] = true
			tally := r.Tally(f.Target, nil)
			edits := slices.DeleteFunc(slices.Clone(c.Lines), func(l line) bool { return l.Kind != "edit" })
			if want := tally.Moves + tally.Swaps + tally.Stores + tally.Reloads + tally.Remats; len(edits) != want {
				t.Fatalf("seed %d: %d edits are shown, of %d", seed, len(edits), want)
			}
			requireBarsLeadToUses(t, seed, c)
		}
		if len(heights) != 1 {
			t.Fatalf("seed %d: the columns have the heights %v", seed, slices.Collect(maps.Keys(heights)))
		}
	}
}

func requireBarsLeadToUses(t *testing.T, seed uint64, c column) {
	t.Helper()
	for row, l := range c.Lines {
		opcode := slices.IndexFunc(l.Words, func(w word) bool { return len(w.Text) > 1 && !strings.Contains(w.Text, "@") })
		for _, use := range l.Words[opcode+1:] {
			want, y := strings.Replace(strings.TrimSpace(use.Text), "@", " in ", 1), row*lineHeight
			covers := func(b bar) bool { return b.Text == want && b.Y < y && y < b.Y+b.Height }
			hasPlace := strings.Contains(use.Text, "@") && !strings.HasSuffix(want, " in -")
			if l.Kind == "inst" && hasPlace && !slices.ContainsFunc(c.Chart.Bars, covers) {
				t.Fatalf("seed %d: no bar leads to %s on line %d", seed, want, row)
			}
		}
	}
}

func TestNamesStayText(t *testing.T) {
	const markup = "<img src=x>"
	f := generated(t, 1)
	for _, r := range f.Results {
		for v := range ir.Value(r.Func.NumValues()) {
			r.Func.NameValue(v, markup)
		}
		r.Func.NameBlock(0, markup)
	}
	f.Figures = [][]string{{markup}, {markup}}
	var page strings.Builder
	if err := Write(&page, markup, []Func{f}); err != nil {
		t.Fatal(err)
	}
	if got := page.String(); strings.Contains(got, "<img") || !strings.Contains(got, "%&lt;img") {
		t.Error("a name is not escaped")
	}
}
