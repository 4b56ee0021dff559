package wasmgen

import (
	"bytes"
	"strings"
	"testing"

	"github.com/regalloc/regalloc/hosts/wazero/internal/observe"
	"github.com/tetratelabs/wazero"
)

func TestASeedGivesOneModule(t *testing.T) {
	if !bytes.Equal(Module(1), Module(1)) || bytes.Equal(Module(1), Module(2)) {
		t.Error("the module does not follow from the seed alone")
	}
}

// A function that traps early tests little, but the trap stubs need some that do.
func TestModulesAreValidAndSeldomTrap(t *testing.T) {
	traps, returns := 0, 0
	for seed := range uint64(60) {
		line, err := observe.Module(wazero.NewRuntimeConfigInterpreter(), Module(seed))
		if err != nil {
			t.Fatalf("seed %d: %v", seed, err)
		}
		traps += strings.Count(line, ": wasm error")
		returns += strings.Count(line, ": [")
	}
	if traps == 0 || traps > returns {
		t.Errorf("%d calls trapped and %d returned", traps, returns)
	}
}

func TestSignedNumbers(t *testing.T) {
	for n, want := range map[int64]string{0: "\x00", 63: "\x3f", 64: "\xc0\x00", -64: "\x40", -65: "\xbf\x7f"} {
		var c code
		if c.signed(n); string(c) != want {
			t.Errorf("%d is %x, want %x", n, c, want)
		}
	}
}
