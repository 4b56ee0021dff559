package patch

import "embed"

const (
	engineDir  = "internal/engine/wazevo"
	ssaDir     = engineDir + "/ssa"
	backendDir = engineDir + "/backend"
	amd64Dir   = backendDir + "/isa/amd64"
	arm64Dir   = backendDir + "/isa/arm64"
)

//go:embed _overlay
var overlay embed.FS

// additions lists, for each of wazero's packages, the folders of the overlay that go into it.
var additions = map[string][]string{
	engineDir: {"wazevo"}, ssaDir: {"ssa"}, backendDir: {"backend"},
	amd64Dir: {"isa", "amd64"}, arm64Dir: {"isa", "arm64"},
}

// A change replaces text that occurs once in a file.
type change struct{ old, new string }

func before(old, added string) change { return change{old, added + "\n" + old} }

// These put the adapter in.
var (
	addAdapter  = before("regAllocStarted bool", "adapter adapter")
	openSession = change{"m := &machine{", "m := &machine{\nadapter: newAdapter(),"}
	callAdapter = change{"\tc.RegAlloc()", "if err := c.allocate(ctx); err != nil {\nreturn nil, nil, err\n}"}
	deferTraps  = change{") lowerExitWithCode(", ") lowerExitInLine("}
	spareCopy   = change{"execCtxTmp := m.copyToTmp(execCtx)", "execCtxTmp := m.contextForTrap(execCtx)"}
	extendReach = change{"m.insertConditionalJumpTrampoline(", "m.extendBranch("}
)

// These mend faults of wazero's lowering, whose effect would depend on the allocation.
var (
	extendAddends = change{") lowerAddend(", ") foldAddend("}
	extendPopcnt  = change{"extModeNone)\n\n\trf1 :=", "m.popcntExtension())\n\nrf1 :="}
	spareArgument = before("tmpJmp := r11VReg", "if m.lowerCrowdedTailCall(ptrOp.reg(), calleeABI) {\nbreak\n}")
	jumpByMemory  = change{"switch kind := i.kind; kind {", "switch kind := i.encodingKind(); kind {"}
)

var changes = map[string][]change{
	engineDir + "/engine_cache.go":  {{"s.Write(magic)", "s.Write(magic)\ns.Write(allocatorKey())"}},
	ssaDir + "/pass.go":             {{"passBuildLoopNestingForest(b)", ""}, {"passBuildDominatorTree(b)", ""}},
	backendDir + "/compiler.go":     {callAdapter},
	amd64Dir + "/machine.go":        {addAdapter, openSession, deferTraps, spareCopy, spareArgument},
	amd64Dir + "/lower_mem.go":      {extendAddends},
	amd64Dir + "/instr_encoding.go": {jumpByMemory},
	arm64Dir + "/machine.go":        {addAdapter, openSession, extendReach},
	arm64Dir + "/lower_instr.go":    {deferTraps, extendPopcnt},
}
