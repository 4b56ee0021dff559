package live

import (
	"github.com/regalloc/regalloc/internal/machine"
	"github.com/regalloc/regalloc/internal/ssa"
	"github.com/regalloc/regalloc/target"
)

// A Web is a set of values that are never live at once, and share a slot. The later stages treat it as one value with
// several defs. It is an index into [Webs.Info].
type Web int32

// NoWeb is the web of ssa.None, and of a cold use that needs no place.
const NoWeb Web = 0

// Webs groups the values of a function. Package coalesce chooses the groups.
type Webs struct {
	Of   []Web // by value
	Info []WebInfo
}

// WebInfo describes a web.
type WebInfo struct {
	Founder      ssa.Value // the member that names it
	RestorePrice uint16    // of bringing it back into a register
	Class        target.Class
	Bank         machine.BankID
	Units        uint8 // of its bank that it takes
	Flags        ssa.ValueFlags
	ManyDefs     bool
	DefWeight    machine.Cost // how often it would be stored, if after each def that needs it
}

// Restore returns RestorePrice as a cost.
func (w *WebInfo) Restore() machine.Cost { return machine.Cost(w.RestorePrice) }

// Name returns the name of a web in a dump.
func (w *Webs) Name(fn *ssa.Func, web Web) string {
	if web == NoWeb {
		return "constant"
	}
	return fn.ValueName(w.Info[web].Founder)
}
