// Package observe runs a wasm module and tells, in one line, all that can be seen of it from outside.
//
//	line, err := observe.Module(wazero.NewRuntimeConfigCompiler(), wasm)
//
// Two right engines give the same line, unless the module shows the bits of a NaN in memory.
package observe

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"math"
	"slices"
	"strings"

	"github.com/tetratelabs/wazero"
	"github.com/tetratelabs/wazero/api"
	"github.com/tetratelabs/wazero/experimental"
)

// Features are all that wazero has.
const Features = api.CoreFeaturesV2 | experimental.CoreFeaturesThreads | experimental.CoreFeaturesTailCall |
	experimental.CoreFeaturesExtendedConst | experimental.CoreFeaturesExceptionHandling |
	experimental.CoreFeaturesTypedFunctionReferences

// Module calls each exported function, in the order of their names. It returns their results or traps, a digest of
// the calls to imported functions, and a digest of the memory.
func Module(engine wazero.RuntimeConfig, wasm []byte) (line string, err error) {
	memory := new(guardedMemory)
	ctx := experimental.WithMemoryAllocator(context.Background(), memory)
	runtime := wazero.NewRuntimeWithConfig(ctx, engine.WithCoreFeatures(Features))
	defer func() { err = errors.Join(err, runtime.Close(ctx)) }()
	compiled, err := runtime.CompileModule(ctx, wasm)
	if err != nil {
		return "", err
	}
	var h host
	if err := h.provide(ctx, runtime, compiled.ImportedFunctions()); err != nil {
		return "", err
	}
	instance, err := runtime.InstantiateModule(ctx, compiled, wazero.NewModuleConfig())
	if err != nil {
		return "", err
	}
	for _, name := range slices.Sorted(maps.Keys(compiled.ExportedFunctions())) {
		line += fmt.Sprintf("%s: %s; ", name, h.call(ctx, instance.ExportedFunction(name)))
	}
	return line + fmt.Sprintf("host: %x; memory: %s", h.digest, memory.describe()), nil
}

// A host makes up the values that a module gets, from all that the module has passed to it.
type host struct{ digest uint64 }

func (h *host) mix(x uint64) uint64 {
	h.digest = (h.digest ^ x + 1) * 0x9e3779b97f4a7c15
	h.digest ^= h.digest >> 29
	return h.digest
}

func (h *host) invent(types []api.ValueType) (values []uint64) {
	for _, t := range types {
		values = append(values, specified(t, h.mix(0)))
	}
	return values
}

func (h *host) provide(ctx context.Context, runtime wazero.Runtime, imports []api.FunctionDefinition) error {
	builder := runtime.NewHostModuleBuilder("host")
	for _, f := range imports {
		answer := func(_ context.Context, stack []uint64) {
			for k, t := range f.ParamTypes() {
				h.mix(specified(t, stack[k]))
			}
			copy(stack, h.invent(f.ResultTypes()))
		}
		_, name, _ := f.Import()
		builder.NewFunctionBuilder().WithGoFunction(api.GoFunc(answer), f.ParamTypes(), f.ResultTypes()).Export(name)
	}
	_, err := builder.Instantiate(ctx)
	return err
}

func (h *host) call(ctx context.Context, f api.Function) string {
	results, err := f.Call(ctx, h.invent(f.Definition().ParamTypes())...)
	if err != nil {
		cause, _, _ := strings.Cut(err.Error(), "\n")
		return cause
	}
	for k, t := range f.Definition().ResultTypes() {
		results[k] = specified(t, results[k])
	}
	return fmt.Sprint(results)
}

// specified returns the bits of a scalar that engines must agree on.
func specified(t api.ValueType, bits uint64) uint64 {
	switch {
	case t == api.ValueTypeF32 && math.IsNaN(float64(api.DecodeF32(bits))):
		return api.EncodeF32(float32(math.NaN()))
	case t == api.ValueTypeF64 && math.IsNaN(api.DecodeF64(bits)):
		return api.EncodeF64(math.NaN())
	case t == api.ValueTypeI32 || t == api.ValueTypeF32:
		return uint64(uint32(bits))
	}
	return bits
}
