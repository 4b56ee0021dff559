package wazevo

import "github.com/regalloc/regalloc/hosts/wazero/allocator"

// allocatorKey goes into the key of a cache on disk, so that one allocator never finds another's code.
func allocatorKey() []byte { return []byte(allocator.Current().Choice.Identity()) }
