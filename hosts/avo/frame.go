package avo

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	avoir "github.com/mmcloughlin/avo/ir"
	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/pass"
	"github.com/mmcloughlin/avo/reg"
)

const (
	noLocalPointers   = "NO_LOCAL_POINTERS" // a macro of funcdataHeader, for a stack map with no pointers
	localsPointerMaps = 1                   // the index of that map among the FUNCDATA
	funcdataHeader    = "funcdata.h"
)

var movesStackPointer = opcodes(`(PUSH|POP)F?[WQ]|ADJSP|LEAVE[WLQ]`)

// canGrowFrame says what would go wrong if fn's frame were larger.
func canGrowFrame(fn *avoir.Function) error {
	if fn.Attributes.NOFRAME() {
		return errors.New("a NOFRAME function has no frame: remove that attribute, or keep fewer values live")
	}
	isSP := func(r reg.Register) bool { return r.ID() == reg.RSP.ID() }
	isPastLocals := func(o operand.Op) bool {
		m, isMemory := o.(operand.Mem)
		isOnStack := isMemory && (m.Base == reg.StackPointer || isSP(m.Base))
		return isOnStack && (m.Disp >= fn.LocalSize || m.Symbol.Name != "") // with a name it counts from the frame's top
	}
	for _, inst := range fn.Instructions() {
		op := inst.Opcode
		mayWrite := slices.Concat(inst.OutputRegisters(), undeclaredRegisters(inst))
		switch {
		case movesStackPointer.MatchString(op) || slices.ContainsFunc(mayWrite, isSP):
			return fmt.Errorf("its %s moves the stack pointer, and the frame with it", op)
		case op == "JMP" && isTailCall(inst):
			return errors.New("its JMP to another function would leave the frame on the stack")
		case slices.ContainsFunc(inst.Operands, isPastLocals) && !computesAddress.MatchString(op):
			return fmt.Errorf("its %s reaches outside the locals of AllocLocal, to where the slots would be", op)
		case localsMapOf(inst) != "" && localsMapOf(inst) != noLocalPointers:
			return errors.New("the stack map of its FUNCDATA would no longer fit the frame")
		}
	}
	return nil
}

// localsMapOf returns the stack map that inst gives the locals, or "".
func localsMapOf(inst *avoir.Instruction) string {
	if inst.Opcode == noLocalPointers {
		return noLocalPointers
	}
	if inst.Opcode != "FUNCDATA" || len(inst.Operands) != 2 {
		return ""
	}
	index := strings.TrimPrefix(inst.Operands[0].Asm(), "$")
	if n, _ := strconv.ParseInt(index, 0, 64); n != localsPointerMaps && index != "FUNCDATA_LocalsPointerMaps" {
		return ""
	}
	if symbol := inst.Operands[1].Asm(); !strings.HasPrefix(symbol, "no_pointers_stackmap") {
		return symbol
	}
	return noLocalPointers
}

// finishFrame makes room to save BP if fn needs it. The runtime throws if it meets locals with no stack map, so a
// function that calls, and whose frame is no longer the generator's, gets one.
func finishFrame(fn, original *avoir.Function) error {
	if err := pass.VerifyAllocation(fn); err != nil {
		return err
	}
	if err := pass.EnsureBasePointerCalleeSaved(fn); err != nil {
		return err
	}
	calls := slices.ContainsFunc(fn.Instructions(), func(inst *avoir.Instruction) bool { return inst.Opcode == "CALL" })
	hasMap := slices.ContainsFunc(fn.Instructions(), func(inst *avoir.Instruction) bool { return localsMapOf(inst) != "" })
	if fn.LocalSize > original.LocalSize && calls && !hasMap {
		fn.Nodes = slices.Insert(fn.Nodes, 0, avoir.Node(&avoir.Instruction{Opcode: noLocalPointers}))
	}
	return nil
}

func includeFuncdataHeader(file *avoir.File) {
	needsHeader := func(inst *avoir.Instruction) bool { return inst.Opcode == noLocalPointers }
	for _, fn := range file.Functions() {
		if slices.ContainsFunc(fn.Instructions(), needsHeader) && !slices.Contains(file.Includes, funcdataHeader) {
			file.Includes = append(file.Includes, funcdataHeader)
		}
	}
}
