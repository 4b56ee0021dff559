package allocator_test

import (
	"fmt"

	"github.com/regalloc/regalloc/hosts/wazero/allocator"
)

func ExampleUse() {
	allocator.Use(allocator.Config{Choice: allocator.Fast, Check: true})
	fmt.Println(allocator.Current().Choice)

	allocator.Use(allocator.Config{})
	fmt.Println(allocator.Current().Choice)
	// Output:
	// fast
	// default
}
