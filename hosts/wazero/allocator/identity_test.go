package allocator

import (
	"runtime/debug"
	"testing"
)

func TestAnIdentityHasOnlyOurVersionsInIt(t *testing.T) {
	build := &debug.BuildInfo{Deps: []*debug.Module{
		{Path: "github.com/regalloc/regalloc", Version: "v0.1.0"},
		{Path: "github.com/regalloc/regalloc/hosts/wazero", Version: "v0.2.0"},
		{Path: "golang.org/x/sys", Version: "v0.3.0"},
	}}
	if got, bare := Fast.identityIn(build), Fast.identityIn(nil); got != "fast v0.1.0 v0.2.0" || bare != "fast" {
		t.Errorf("got %q, and %q with no build information", got, bare)
	}
}
