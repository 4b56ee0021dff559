package allocator

import (
	"reflect"
	"runtime/debug"
	"strings"

	"github.com/regalloc/regalloc"
)

// Identity names the choice and the versions of the library and of this module, which together decide the code.
// A cache that is keyed by it does not bring back a fault that an upgrade has mended.
func (c Choice) Identity() string {
	build, _ := debug.ReadBuildInfo()
	return c.identityIn(build)
}

func (c Choice) identityIn(build *debug.BuildInfo) string {
	identity, library := string(c), reflect.TypeFor[regalloc.Level]().PkgPath()
	if build == nil {
		return identity
	}
	for _, module := range build.Deps {
		if strings.HasPrefix(module.Path, library) {
			identity += " " + module.Version
		}
	}
	return identity
}
