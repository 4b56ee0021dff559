//go:build linux || darwin

#include "textflag.h"

// func Enter(code, stackTop *byte, arg int64) int64
TEXT ·Enter(SB), NOSPLIT, $0-32
	MOVQ code+0(FP), AX
	MOVQ stackTop+8(FP), CX
	MOVQ arg+16(FP), DI
	ANDQ $~15, CX
	MOVQ SP, BX // the callee saves it
	MOVQ CX, SP
	CALL AX
	MOVQ BX, SP
	MOVQ AX, ret+24(FP)
	RET
