package patch

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"

	"github.com/regalloc/regalloc/hosts/wazero/internal/gotool"
)

// A Workspace is the folder hosts/wazero with a patched wazero in it.
type Workspace struct {
	Root   string // the folder itself
	Build  string // for all that is made, and ignored by git
	Wazero string // the patched copy
}

// Open finds hosts/wazero from the current folder, and brings its copy of wazero up to date.
func Open() (*Workspace, error) {
	ctx, here := context.Background(), gotool.Tool{Dir: "."}
	host, err := here.Module(ctx, HostModule)
	if err != nil {
		return nil, fmt.Errorf("this command runs in the folder hosts/wazero: %w", err)
	}
	original, err := here.Download(ctx, Module+"@"+Version)
	if err != nil {
		return nil, err
	}
	w := &Workspace{Root: host.Dir, Build: filepath.Join(host.Dir, ".build")}
	w.Wazero = filepath.Join(w.Build, "wazero-"+Version+"-"+changedFiles())
	if err := os.MkdirAll(w.Build, 0o755); err != nil {
		return nil, err
	}
	if err := copyOnce(original, w.Wazero); err != nil {
		return nil, err
	}
	return w, apply(original, w.Wazero)
}

// Go returns a go command to run in dir, for which that folder's module has the patched wazero.
// The module's own files stay as they are.
func (w *Workspace) Go(dir string, args ...string) (*exec.Cmd, error) {
	return w.Command(dir, "go", args...)
}

// Command is [Workspace.Go] for a program that runs the go command itself.
func (w *Workspace) Command(dir, program string, args ...string) (*exec.Cmd, error) {
	ctx, tool := context.Background(), gotool.Alone(dir)
	modfile, err := w.modfileFor(ctx, tool)
	if err != nil {
		return nil, err
	}
	if tool, err = tool.WithModfile(ctx, modfile); err != nil {
		return nil, err
	}
	command := tool.Command(ctx, program, args...)
	command.Stdout, command.Stderr = os.Stdout, os.Stderr
	return command, nil
}

// modfileFor writes a go.mod like that of the tool's module, which points at the patched wazero and at this checkout.
func (w *Workspace) modfileFor(ctx context.Context, tool gotool.Tool) (string, error) {
	own, err := tool.Module(ctx)
	if err != nil {
		return "", err
	}
	edit := []string{
		"mod", "edit", "-print",
		"-replace", Module + "=" + w.Wazero, "-replace", LibraryModule + "=" + filepath.Join(w.Root, "..", ".."),
	}
	if own.Dir != w.Root {
		edit = append(edit, "-require", HostModule+"@v0.0.0", "-replace", HostModule+"="+w.Root)
	}
	if own.Dir != w.Root && own.Dir != w.Wazero {
		if err := checkVersion(ctx, tool); err != nil {
			return "", err
		}
	}
	requirements, err := tool.Output(ctx, edit...)
	if err != nil {
		return "", err
	}
	sums, err := concatenate(filepath.Join(own.Dir, "go.sum"), filepath.Join(w.Root, "go.sum"))
	if err != nil {
		return "", err
	}
	base := filepath.Join(w.Build, fmt.Sprintf("module-%.8x", sha256.Sum256([]byte(own.Dir))))
	return base + ".mod", errors.Join(update(base+".mod", []byte(requirements+"\n")), update(base+".sum", sums))
}

func checkVersion(ctx context.Context, tool gotool.Tool) error {
	wazero, err := tool.Module(ctx, Module)
	switch {
	case err != nil:
		return err
	case wazero.Replace != nil:
		return Replaced(filepath.Join(tool.Dir, "go.mod"))
	case wazero.Version != Version:
		return UnknownVersion(tool.Dir, wazero.Version)
	}
	return nil
}

func concatenate(files ...string) (all []byte, err error) {
	for _, name := range files {
		text, err := os.ReadFile(name)
		if err != nil {
			return nil, err
		}
		all = append(append(all, text...), '\n')
	}
	return all, nil
}
