package wazevo

import "github.com/regalloc/regalloc/hosts/wazero/allocator"

// allocatorKey goes into the key of a cache on disk, so that choosing another allocator never finds the last one's code.
func allocatorKey() []byte { return []byte(allocator.Current().Choice) }
