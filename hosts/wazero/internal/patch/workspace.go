package patch

import (
	"bytes"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
)

const (
	libraryModule = "github.com/regalloc/regalloc"
	hostModule    = libraryModule + "/hosts/wazero"
)

// A Workspace is the folder hosts/wazero with a patched wazero in it.
type Workspace struct {
	Root   string // the folder itself
	Build  string // for all that is made, and ignored by git
	Wazero string // the patched copy
}

type moduleInfo struct {
	Dir, Version string
	Replace      *moduleInfo
}

// Open finds hosts/wazero from the current folder, and brings its copy of wazero up to date.
func Open() (*Workspace, error) {
	host, err := describe(".", "list", "-m", "-json", hostModule)
	if err != nil {
		return nil, fmt.Errorf("this command runs in the folder hosts/wazero: %w", err)
	}
	original, err := Download(host.Dir, Module+"@"+Version)
	if err != nil {
		return nil, err
	}
	w := &Workspace{Root: host.Dir, Build: filepath.Join(host.Dir, ".build")}
	w.Wazero = filepath.Join(w.Build, "wazero-"+Version+"-"+changedFiles())
	if err := os.MkdirAll(w.Build, 0o755); err != nil {
		return nil, err
	}
	return w, apply(original, w.Wazero)
}

// Download returns where the module cache has a module that the one in dir requires.
func Download(dir, module string) (string, error) {
	info, err := describe(dir, "mod", "download", "-json", module)
	return info.Dir, err
}

// Go returns a go command to run in dir, for which that folder's module has the patched wazero.
// The module's own files stay as they are.
func (w *Workspace) Go(dir string, args ...string) (*exec.Cmd, error) {
	return w.Command(dir, "go", args...)
}

// Command is [Workspace.Go] for a program that runs the go command itself.
func (w *Workspace) Command(dir, program string, args ...string) (*exec.Cmd, error) {
	modfile, err := w.modfileFor(dir)
	if err != nil {
		return nil, err
	}
	flags, err := output(dir, "env", "GOFLAGS")
	if err != nil {
		return nil, err
	}
	command := exec.Command(program, args...)
	command.Dir, command.Stdout, command.Stderr = dir, os.Stdout, os.Stderr
	command.Env = append(command.Environ(), "GOWORK=off",
		fmt.Sprintf(`GOFLAGS=%s -mod=mod "-modfile=%s"`, bytes.TrimSpace(flags), modfile))
	return command, nil
}

// modfileFor writes a go.mod like that of the module in dir, which points at the patched wazero and at this checkout.
func (w *Workspace) modfileFor(dir string) (string, error) {
	wazero, err := describe(dir, "list", "-m", "-json", Module)
	if err != nil {
		return "", err
	}
	if dir != w.Wazero && (wazero.Version != Version || wazero.Replace != nil) {
		return "", fmt.Errorf("the adapter knows only wazero %s, and the module in %s has %s: run go get %s@%s there",
			Version, dir, wazero.name(), Module, Version)
	}
	own, err := describe(dir, "list", "-m", "-json")
	if err != nil {
		return "", err
	}
	edit := []string{"mod", "edit", "-print", "-replace", Module + "=" + w.Wazero}
	if own.Dir != w.Root {
		edit = append(edit, "-require", hostModule+"@v0.0.0", "-replace", hostModule+"="+w.Root,
			"-replace", libraryModule+"="+filepath.Join(w.Root, "..", ".."))
	}
	requirements, err := output(dir, edit...)
	if err != nil {
		return "", err
	}
	sums, err := concatenate(filepath.Join(own.Dir, "go.sum"), filepath.Join(w.Root, "go.sum"))
	if err != nil {
		return "", err
	}
	base := filepath.Join(w.Build, fmt.Sprintf("module-%.8x", sha256.Sum256([]byte(own.Dir))))
	return base + ".mod", errors.Join(update(base+".mod", requirements), update(base+".sum", sums))
}

func (m *moduleInfo) name() string {
	if m.Replace != nil {
		return "a replacement for " + m.Version
	}
	return m.Version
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

func describe(dir string, args ...string) (info moduleInfo, err error) {
	text, err := output(dir, args...)
	if err == nil {
		err = json.Unmarshal(text, &info)
	}
	return info, err
}

func output(dir string, args ...string) ([]byte, error) {
	var complaint bytes.Buffer
	command := exec.Command("go", args...)
	command.Dir, command.Stderr = dir, &complaint
	command.Env = append(command.Environ(), "GOWORK=off")
	text, err := command.Output()
	if err != nil {
		err = fmt.Errorf("go %s in %s: %w: %s", strings.Join(args, " "), dir, err, bytes.TrimSpace(complaint.Bytes()))
	}
	return text, err
}
