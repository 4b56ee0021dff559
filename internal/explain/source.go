package explain

import (
	"regexp"
	"strings"

	"github.com/regalloc/regalloc/ir"
	"github.com/regalloc/regalloc/ir/text"
)

// A source is a function in the text form, which says all that the allocator was told.
type source struct {
	*section
	labels, insts []string
	values, edges *regexp.Regexp
}

func newSource(s *section) *source {
	src := &source{
		section: s, labels: make([]string, s.f.NumBlocks()), insts: make([]string, s.f.NumInsts()),
		values: regexp.MustCompile(`%[\w.$-]+`),
		edges:  regexp.MustCompile(`([\w.$-]+)(\(.*?\))?([!\w]*(?:, )?)`), // a label, its arguments, and the rest
	}
	lines := strings.Split(text.FormatFunc(s.Target, s.f), "\n")[1:]
	for b := range ir.Block(s.f.NumBlocks()) {
		first, end := s.f.Insts(b)
		src.labels[b], _, _ = strings.Cut(lines[0], " [freq=")
		lines = lines[1+copy(src.insts[first:end], lines[1:]):]
	}
	return src
}

func (src *source) label(b ir.Block) []word { return src.withValues(src.labels[b], src.f.Params(b)) }

func (src *source) inst(at site) []word {
	var values []ir.Value
	for _, o := range src.f.Operands(at.inst) {
		values = append(values, o.Value)
	}
	operation, edges, branches := strings.Cut(strings.TrimSpace(src.insts[at.inst]), " -> ")
	words := src.withValues(operation, values)
	if branches {
		words = append(words, plain(" -> "))
	}
	first, _ := src.f.Edges(at.block)
	for k, parts := range src.edges.FindAllStringSubmatch(edges, -1) {
		_, to := src.f.Ends(first + ir.Edge(k))
		words = append(words, src.link(src.labelOf(to), parts[1]))
		words = append(words, src.withValues(parts[2]+parts[3], src.f.Args(first+ir.Edge(k)))...)
	}
	return words
}

// withValues cuts a line at the values that it names, which are given in order.
func (src *source) withValues(line string, values []ir.Value) (words []word) {
	done := 0
	for k, name := range src.values.FindAllStringIndex(line, len(values)) {
		words = append(words, word{Text: line[done:name[0]]}, valueWord(values[k], line[name[0]:name[1]]))
		done = name[1]
	}
	return append(words, word{Text: line[done:]})
}
