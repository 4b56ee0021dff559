package avo_test

import (
	"fmt"

	"github.com/mmcloughlin/avo/build"
	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"

	"github.com/regalloc/regalloc"
	"github.com/regalloc/regalloc/hosts/avo"
)

func ExampleCompile() {
	c := build.NewContext()
	c.Function("Sum")
	values := make([]reg.Register, 40) // more than there are registers
	for i := range values {
		values[i] = c.GP64()
		c.MOVQ(operand.U32(i), values[i])
	}
	for _, v := range values[1:] {
		c.ADDQ(v, values[0])
	}
	c.RET()
	file, _ := c.Result()
	err := avo.Compile(regalloc.Best).Execute(file)
	fmt.Println(err, file.Functions()[0].FrameBytes() > 0)
	// Output: <nil> true
}
