package reassign

import (
	"github.com/regalloc/regalloc/internal/machine"
	"github.com/regalloc/regalloc/ir"
	"github.com/regalloc/regalloc/target"
)

// A units is a set of register units. Those of all banks share one numbering.
type units = machine.Mask

// A unitMap numbers the units of the banks in which each register is exactly one. The webs of other banks stay as
// they are.
type unitMap struct {
	machine *machine.Machine
	of      [target.MaxRegs]units // by register
	classes []classUnits
}

type classUnits struct {
	all       units
	registers [64]target.Reg // by unit

	// Functions ask about the same set again and again.
	lastMask  machine.Mask
	lastUnits units
}

func (u *unitMap) prepare(m *machine.Machine) {
	if u.machine == m {
		return
	}
	*u = unitMap{machine: m, classes: make([]classUnits, len(m.Classes))}
	first := 0
	for id := range machine.BankID(len(m.Banks)) {
		bank := &m.Banks[id]
		if first+len(bank.Regs) > 64 || !isRegular(m, id) {
			continue
		}
		for c := range m.Classes {
			for _, r := range m.Classes[c].Regs {
				if m.Classes[c].Bank == id {
					u.of[r] = bank.Overlaps[r] << first
					u.classes[c].all |= u.of[r]
					u.classes[c].registers[u.of[r].Lowest()] = r
				}
			}
		}
		first += len(bank.Regs)
	}
}

// isRegular reports whether two registers of the bank overlap just if they have the same one unit, and no class has
// two that do.
func isRegular(m *machine.Machine, id machine.BankID) bool {
	bank := &m.Banks[id]
	var registers target.RegSet
	for c := range m.Classes {
		if m.Classes[c].Bank == id {
			registers = registers.Union(m.ClassSet(target.Class(c)))
		}
	}
	for r := range registers.All() {
		for other := range registers.All() {
			if bank.Overlaps[r].Len() != 1 || m.Overlaps(r).Has(other) != (bank.Overlaps[r] == bank.Overlaps[other]) {
				return false
			}
		}
		for c := range m.Classes {
			if m.Classes[c].Overlaps[r].Len() > 1 {
				return false
			}
		}
	}
	return true
}

// at returns the unit of a place, or none if it is no register.
func (u *unitMap) at(place ir.Place) units {
	if place.IsReg() {
		return u.of[place.Reg()]
	}
	return 0
}

// among returns the units of some registers of a class.
func (u *unitMap) among(c target.Class, registers machine.Mask) units {
	class := &u.classes[c]
	if registers != class.lastMask {
		class.lastMask, class.lastUnits = registers, 0
		for ; registers != 0; registers &= registers - 1 {
			class.lastUnits |= u.of[u.machine.Classes[c].First(registers)]
		}
	}
	return class.lastUnits
}

// place returns the register of a class in a unit, or ir.Nowhere for none.
func (u *unitMap) place(c target.Class, unit units) ir.Place {
	if unit == 0 {
		return ir.Nowhere
	}
	return ir.RegPlace(u.classes[c].registers[unit.Lowest()])
}
