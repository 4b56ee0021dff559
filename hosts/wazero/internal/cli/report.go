package cli

import (
	"fmt"
	"math"
	"os"
	"slices"
	"strings"
	"text/tabwriter"
)

// A Table is printed to standard output in Markdown, with its columns lined up.
type Table struct{ *tabwriter.Writer }

// NewTable starts a table. Nothing shows until Flush.
func NewTable(headings ...string) Table {
	t := Table{tabwriter.NewWriter(os.Stdout, 0, 0, 1, ' ', 0)}
	t.Row(headings...)
	t.Row(slices.Repeat([]string{"---"}, len(headings))...)
	return t
}

// Row adds a row.
func (t Table) Row(cells ...string) {
	_, _ = fmt.Fprintf(t, "| %s\t|\n", strings.Join(cells, "\t| ")) // Flush reports a failure
}

// Ratio formats a ratio.
func Ratio(x float64) string { return fmt.Sprintf("%.2f", x) }

// GeometricMean returns the mean that suits ratios.
func GeometricMean(ratios []float64) float64 {
	sum := 0.0
	for _, x := range ratios {
		sum += math.Log(x)
	}
	return math.Exp(sum / float64(len(ratios)))
}

// Progress shows what is under way on a terminal, in place of the last such line.
func Progress(text string) {
	if info, err := os.Stderr.Stat(); err == nil && info.Mode()&os.ModeCharDevice != 0 {
		fmt.Fprint(os.Stderr, "\r\x1b[K", text)
	}
}
