package regalloc

import (
	"fmt"
	"slices"
	"strings"
)

func nameOf[T ~uint8](names []string, x T) string {
	if int(x) >= len(names) {
		return fmt.Sprintf("unknown(%d)", uint8(x))
	}
	return names[x]
}

func parseName[T ~uint8](names []string, text []byte, x *T) error {
	i := slices.Index(names, string(text))
	if i < 0 {
		return fmt.Errorf("%q is not one of %v", text, names)
	}
	*x = T(i)
	return nil
}

func namesOfSet[T ~uint8 | ~uint16](names []string, set T) string {
	var members []string
	for i, name := range names {
		if set>>i&1 != 0 {
			members = append(members, name)
		}
	}
	return strings.Join(members, ",")
}

func parseSet[T ~uint8 | ~uint16](names []string, text []byte, set *T) error {
	var members T
	for name := range strings.FieldsFuncSeq(string(text), func(r rune) bool { return r == ',' }) {
		var index uint8
		if err := parseName(names, []byte(name), &index); err != nil {
			return err
		}
		members |= 1 << index
	}
	*set = members
	return nil
}
