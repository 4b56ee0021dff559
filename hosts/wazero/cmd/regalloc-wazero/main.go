// Command regalloc-wazero gives the module in the current folder a wazero with this project's allocator in it.
//
//	go run github.com/regalloc/regalloc/hosts/wazero/cmd/regalloc-wazero@latest enable
//
// After that the go command needs nothing more. The subcommand disable undoes it. See docs/wazero.md.
package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"runtime/debug"
	"syscall"

	"github.com/regalloc/regalloc/hosts/wazero/internal/adopt"
	"github.com/regalloc/regalloc/hosts/wazero/internal/cli"
	"github.com/regalloc/regalloc/hosts/wazero/internal/patch"
)

const usage = `usage: regalloc-wazero enable|disable

  enable   give the module in this folder a copy of wazero that has regalloc's allocator
  disable  take it out again`

func main() {
	cli.Main(usage, map[string]cli.Command{"enable": command(enable), "disable": command(adopt.Disable)})
}

// command lets a change undo itself if it is interrupted, and prints what it did.
func command(change func(ctx context.Context, dir string) ([]string, error)) cli.Command {
	return func(args []string) error {
		if len(args) > 0 {
			return cli.Usage(usage)
		}
		ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
		defer stop()
		report, err := change(ctx, ".")
		for _, line := range report {
			fmt.Println(line)
		}
		return err
	}
}

// enable makes the module require the version that is running, since the copy's adapter is of that version.
func enable(ctx context.Context, dir string) ([]string, error) {
	build, _ := debug.ReadBuildInfo()
	if build == nil || build.Main.Sum == "" {
		return nil, errors.New("a build from a checkout has no version that a module could require: use go run " +
			patch.HostModule + "/cmd/regalloc-wazero@latest")
	}
	return adopt.Enable(ctx, dir, build.Main.Version)
}
