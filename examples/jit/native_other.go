//go:build !amd64 || !(linux || darwin)

package main

import "errors"

const canRun = false

func execute([]byte, int, int64) (int64, error) { return 0, errors.ErrUnsupported }
