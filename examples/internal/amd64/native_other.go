//go:build !amd64 || !(linux || darwin)

package amd64

import "errors"

// CanRun says whether [Load] works on this machine.
const CanRun = false

// Load fails on this machine.
func Load([]byte) ([]byte, error) { return nil, errors.ErrUnsupported }

// Unload fails on this machine.
func Unload([]byte) error { return errors.ErrUnsupported }

// Enter does nothing on this machine, where no code can be loaded.
func Enter(_, _ *byte, _ int64) int64 { return 0 }
