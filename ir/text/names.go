package text

import (
	"strconv"
	"strings"

	"github.com/regalloc/regalloc/ir"
	"github.com/regalloc/regalloc/target"
)

// asName replaces each character that a name cannot have, so that a host's text is never read as syntax.
func asName(s string) string {
	if target.IsName(s) {
		return s
	}
	if s == "" {
		return "_"
	}
	return strings.Map(func(r rune) rune {
		if r > 'z' || !isNameByte(byte(r)) {
			return '_'
		}
		return r
	}, s)
}

// distinctNames returns the names of n things, or numbers for them all if two would be written alike.
func distinctNames[ID ir.Value | ir.Block](n int, name func(ID) string, prefix string) []string {
	names := make([]string, n)
	var seen symbols
	seen.reset()
	for id := range names {
		names[id] = asName(name(ID(id)))
		if _, twice := seen.find(names[id]); twice {
			return distinctNames(n, func(id ID) string { return prefix + strconv.Itoa(int(id)) }, prefix)
		}
		seen.add(names[id], 0)
	}
	return names
}

func valueNames(f *ir.Func) []string { return distinctNames(f.NumValues(), f.ValueName, "") }

func regNames(t *target.Target, regs target.RegSet) (names []string) {
	for r := range regs.All() {
		names = append(names, t.RegName(r))
	}
	return names
}
