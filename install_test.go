package regalloc_test

import (
	"archive/zip"
	"bytes"
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

const module, version = "github.com/regalloc/regalloc", "v0.0.1"

// A shell runs commands in one directory, with more variables in their environment.
type shell struct {
	*testing.T
	dir string
	env []string
}

func (s shell) must(err error) {
	if s.Helper(); err != nil {
		s.Fatal(err)
	}
}

func (s shell) try(args ...string) (stdout, stderr string, err error) {
	var errs strings.Builder
	cmd := exec.CommandContext(s.Context(), args[0], args[1:]...)
	cmd.Dir, cmd.Env, cmd.Stderr = s.dir, append(os.Environ(), s.env...), &errs
	out, err := cmd.Output()
	return strings.TrimSpace(string(out)), errs.String(), err
}

func (s shell) run(args ...string) string {
	s.Helper()
	out, errs, err := s.try(args...)
	if err != nil {
		s.Fatalf("%v: %v\n%s", args, err, errs)
	}
	return out
}

func (s shell) with(env ...string) shell {
	s.env = slices.Concat(s.env, env)
	return s
}

func (s shell) commitAll() {
	s.Helper()
	s = s.with("GIT_CONFIG_GLOBAL=" + os.DevNull)
	s.run("git", "init")
	s.run("git", "add", ".")
	s.run("git", "-c", "user.name=test", "-c", "user.email=test@example.com", "commit", "--allow-empty", "-m", "Publish")
}

func (s shell) write(name string, content []byte) {
	s.Helper()
	name = filepath.Join(s.dir, name)
	s.must(os.MkdirAll(filepath.Dir(name), 0o700))
	s.must(os.WriteFile(name, content, 0o600))
}

// checkout returns the files that a commit would hold.
func checkout(t *testing.T) map[string][]byte {
	t.Helper()
	list, err := exec.CommandContext(t.Context(), "git", "ls-files", "-z", "-co", "--exclude-standard").Output()
	if err != nil || len(list) == 0 {
		t.Skip("this needs git and a checkout")
	}
	files := map[string][]byte{}
	for name := range strings.SplitSeq(string(list), "\x00") {
		if content, err := os.ReadFile(name); err == nil {
			files[name] = content
		}
	}
	return files
}

// publishZip makes a module proxy. Like any, it leaves out the nested modules.
func publishZip(s shell, files map[string][]byte) (env []string) {
	var archive bytes.Buffer
	w := zip.NewWriter(&archive)
	for name, content := range files {
		if !strings.HasPrefix(name, "hosts/") {
			file, err := w.Create(path.Join(module+"@"+version, name))
			s.must(err)
			_, err = file.Write(content)
			s.must(err)
		}
	}
	s.must(w.Close())
	s.write(module+"/@v/list", []byte(version))
	s.write(module+"/@v/"+version+".info", []byte(`{"Version":"`+version+`"}`))
	s.write(module+"/@v/"+version+".mod", files["go.mod"])
	s.write(module+"/@v/"+version+".zip", archive.Bytes())
	return []string{"GONOSUMDB=" + module}
}

func publishGit(s shell, files map[string][]byte) (env []string) {
	for name, content := range files {
		s.write(name, content)
	}
	s.commitAll()
	return []string{
		"GOPRIVATE=" + module, "GIT_ALLOW_PROTOCOL=file", "GIT_CONFIG_COUNT=1",
		"GIT_CONFIG_KEY_0=url." + fileURL(s.dir) + ".insteadOf", "GIT_CONFIG_VALUE_0=https://" + module,
	}
}

func fileURL(dir string) string { return "file:///" + strings.TrimPrefix(filepath.ToSlash(dir), "/") }

// proxyOf returns a module cache as a proxy.
func proxyOf(cache string) string { return fileURL(filepath.Join(cache, "cache", "download")) }

// outsider returns the environment of a user with an empty module cache. Modules come from the proxy, or else from
// this machine's cache.
func outsider(t *testing.T, proxy string) []string {
	return []string{
		"GOPROXY=" + proxy + "," + proxyOf(shell{T: t}.run("go", "env", "GOMODCACHE")),
		"GOPRIVATE=", "GONOPROXY=", "GOSUMDB=off", "GOWORK=off", "GOFLAGS=-modcacherw -trimpath",
		"GOMODCACHE=" + t.TempDir(), "GOARCH=", "GOTOOLCHAIN=local",
	}
}

// TestInstall needs no network: other modules come from the cache that building this test filled.
func TestInstall(t *testing.T) {
	if testing.Short() {
		t.Skip("this builds the module twice")
	}
	files := checkout(t)
	for name, publish := range map[string]func(shell, map[string][]byte) []string{"zip": publishZip, "git": publishGit} {
		t.Run(name, func(t *testing.T) {
			source, bin := shell{T: t, dir: t.TempDir()}, t.TempDir()
			user := shell{t, t.TempDir(), outsider(t, fileURL(source.dir))}
			user = user.with("GOBIN=" + bin).with(publish(source, files)...)

			user.write("sum.ra", files["examples/sum.ra"])
			user.run("go", "install", module+"/cmd/regalloc@latest")
			if got := user.run(filepath.Join(bin, "regalloc"), "explain", "sum.ra"); !strings.Contains(got, "%acc@") {
				t.Errorf("the command printed\n%s", got)
			}

			user.write("main.go", files["examples/costhook/main.go"])
			user.run("go", "mod", "init", "host")
			user.run("go", "get", module+"@latest")
			if got := user.run("go", "run", "."); !strings.Contains(got, "popcnt32 %d@") {
				t.Errorf("the new module printed\n%s", got)
			}
		})
	}
}
