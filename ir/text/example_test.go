package text_test

import (
	"fmt"
	"strings"

	"github.com/regalloc/regalloc/ir/text"
)

func ExampleRead() {
	const file = `target amd64-sysv
		func good
		entry:
		  %x:gpr@rdi = params
		  ret %x@rax
		func bad
		entry:
		  jump -> nowhere`
	for u, err := range text.Read("two.ra", strings.NewReader(file)) {
		if err != nil {
			fmt.Println(err)
			return
		}
		fmt.Println(u.Func.Name(), "has", u.Func.Size(), "instructions for", u.Target.Name())
	}
	// Output:
	// good has 2 instructions for amd64-sysv
	// two.ra:8: func bad has no block nowhere
}
