//go:build unix

// Command worker runs workloads on wazero for the command bench.
//
//	echo sqlite | worker guest.wasm
//
// For each name that it reads, it prints the processor time in nanoseconds and a digest of the result.
// Each workload checks its own result too.
package main

import (
	"bufio"
	"bytes"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"log"
	"os"
	"runtime"
	"sync"

	"github.com/tetratelabs/wazero"
	"github.com/tetratelabs/wazero/imports/wasi_snapshot_preview1"
	"golang.org/x/sys/unix"
)

// libraries are the workloads that a Go module brings its own wasm for. The guest has the others.
var libraries = map[string]func() ([]byte, error){
	"sqlite": querySQLite, "webp": codeWebP, "re2": matchRE2, "graphviz": layOutGraph,
}

func main() {
	log.SetFlags(0)
	if len(os.Args) != 2 {
		log.Fatal("usage: worker GUEST.wasm")
	}
	runtime.LockOSThread()
	for names := bufio.NewScanner(os.Stdin); names.Scan(); {
		workload := libraries[names.Text()]
		if workload == nil {
			workload = func() ([]byte, error) { return runGuest(names.Text()) }
		}
		runtime.GC()
		start := threadTime()
		result, err := workload()
		took := threadTime() - start
		if err != nil {
			log.Fatalf("%s: %v", names.Text(), err)
		}
		fmt.Printf("%d %x\n", took, sha256.Sum256(result))
	}
}

// threadTime leaves out the time that other programs, and the collector's threads, have the processor.
func threadTime() int64 {
	var now unix.Timespec
	if err := unix.ClockGettime(unix.CLOCK_THREAD_CPUTIME_ID, &now); err != nil {
		log.Fatal(err)
	}
	return now.Nano()
}

var (
	ctx          = context.Background()
	guestRuntime = wazero.NewRuntimeWithConfig(ctx, wazero.NewRuntimeConfigCompiler())
	guest        = sync.OnceValues(func() (wazero.CompiledModule, error) {
		wasm, err := os.ReadFile(os.Args[1])
		if err != nil {
			return nil, err
		}
		wasi_snapshot_preview1.MustInstantiate(ctx, guestRuntime)
		return guestRuntime.CompileModule(ctx, wasm)
	})
)

func runGuest(name string) ([]byte, error) {
	compiled, err := guest()
	if err != nil {
		return nil, err
	}
	var out bytes.Buffer
	config := wazero.NewModuleConfig().WithName("").WithArgs("guest", name).WithStdout(&out).WithStderr(os.Stderr)
	instance, err := guestRuntime.InstantiateModule(ctx, compiled, config)
	if err != nil {
		return nil, err
	}
	if out.Len() == 0 {
		err = errors.New("the guest printed nothing")
	}
	return out.Bytes(), errors.Join(err, instance.Close(ctx))
}
