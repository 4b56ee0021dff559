package patch

import "fmt"

// The one release of wazero that the adapter knows.
const (
	Module  = "github.com/tetratelabs/wazero"
	Version = "v1.12.0"
)

// The modules that the adapter imports.
const (
	LibraryModule = "github.com/regalloc/regalloc"
	HostModule    = LibraryModule + "/hosts/wazero"
)

const onlyOneRelease = "the adapter knows only wazero " + Version

// UnknownVersion returns the error for a module that has another release of wazero.
func UnknownVersion(dir, version string) error {
	return fmt.Errorf("%s, and the module in %s has %s: run go get %s@%s there",
		onlyOneRelease, dir, version, Module, Version)
}

// Replaced returns the error for a go.mod or go.work that has a wazero of its own.
func Replaced(file string) error {
	return fmt.Errorf("%s, and %s has a replace of its own for %s", onlyOneRelease, file, Module)
}
