// Package modules finds the wasm modules that the workloads run. None is kept in this project: one is built from
// workloads/guest, and the others come from the Go module cache.
//
//	files, err := modules.All()
package modules

import (
	"compress/gzip"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"

	"github.com/regalloc/regalloc/hosts/wazero/internal/gotool"
	"github.com/regalloc/regalloc/hosts/wazero/internal/patch"
)

// Dir returns the folder of the workloads. They are a module of their own, so that a program that takes the allocator
// does not inherit their requirements.
func Dir(w *patch.Workspace) string { return filepath.Join(w.Root, "workloads") }

// Guest builds the workloads that are written in Go, and returns the file.
func Guest(w *patch.Workspace) (string, error) {
	file := filepath.Join(w.Build, "guest.wasm")
	command := gotool.Alone(Dir(w)).Command(context.Background(), "go", "build", "-trimpath", "-o", file, "./guest")
	command.Env = append(command.Env, "GOOS=wasip1", "GOARCH=wasm")
	if output, err := command.CombinedOutput(); err != nil {
		return "", fmt.Errorf("building the guest: %w: %s", err, output)
	}
	return file, nil
}

// All returns the files of all the modules.
func All() ([]string, error) {
	w, err := patch.Open()
	if err != nil {
		return nil, err
	}
	var files []string
	for _, source := range []struct{ module, file string }{
		{"github.com/ncruces/go-sqlite3", "embed/sqlite3.wasm"},
		{"github.com/gen2brain/webp", "lib/webp.wasm.gz"},
		{"github.com/wasilibs/go-re2", "internal/wasm/libcre2.wasm"},
		{"github.com/goccy/go-graphviz", "internal/wasm/graphviz.wasm"},
	} {
		dir, err := gotool.Alone(Dir(w)).Download(context.Background(), source.module)
		if err != nil {
			return nil, err
		}
		file := filepath.Join(dir, source.file)
		if name, zipped := strings.CutSuffix(filepath.Base(file), ".gz"); zipped {
			if err := unzip(file, filepath.Join(w.Build, name)); err != nil {
				return nil, err
			}
			file = filepath.Join(w.Build, name)
		}
		files = append(files, file)
	}
	guest, err := Guest(w)
	return append(files, guest), err
}

func unzip(from, to string) (err error) {
	zipped, err := os.Open(from)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, zipped.Close()) }()
	reader, err := gzip.NewReader(zipped)
	if err != nil {
		return err
	}
	wasm, err := io.ReadAll(reader)
	if err != nil {
		return err
	}
	return os.WriteFile(to, wasm, 0o644)
}
