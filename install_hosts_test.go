package regalloc_test

import (
	"strings"
	"testing"
)

const (
	avoHost    = module + "/hosts/avo"
	wazeroHost = module + "/hosts/wazero"
	wazero     = "github.com/tetratelabs/wazero"
)

// A release is the hosts as a user with no checkout gets them.
type release struct {
	env     []string
	version string
}

// newModule returns a module whose main.go is that source, and which has got the modules.
func (r release) newModule(t *testing.T, source string, modules ...string) shell {
	t.Helper()
	user := shell{t, t.TempDir(), r.env}
	user.write("main.go", []byte(source))
	user.run("go", "mod", "init", "theirs")
	if len(modules) > 0 {
		user.run(append([]string{"go", "get"}, modules...)...)
	}
	return user
}

// releases publishes the working files on top of the history, which has the commit that the hosts' go.mod files name.
// The zips are those that the go command makes of that.
func releases(t *testing.T) (git, zip release) {
	files, here := checkout(t), shell{T: t}
	if here.run("git", "rev-parse", "--is-shallow-repository") != "false" {
		t.Skip("this needs the whole history")
	}
	source := shell{T: t, dir: t.TempDir()}
	here.run("git", "clone", "--no-checkout", ".", source.dir)
	git.env = append(outsider(t, fileURL(t.TempDir())), publishGit(source, files)...)

	user := shell{t, t.TempDir(), git.env}
	git.version = user.run("go", "list", "-m", "-f", "{{.Version}}", wazeroHost+"@latest")
	for _, host := range []string{"avo", "wazero"} {
		here.run("go", "mod", "download", "-C", "hosts/"+host)
		library := here.run("go", "list", "-C", "hosts/"+host, "-m", "-f", "{{.Path}}@{{.Version}}", module)
		user.run("go", "mod", "download", library, module+"/hosts/"+host+"@"+git.version)
	}
	return git, release{outsider(t, proxyOf(user.run("go", "env", "GOMODCACHE"))), git.version}
}

// TestHostsNeedNoCheckout downloads what others have published, and then needs no network.
func TestHostsNeedNoCheckout(t *testing.T) {
	if testing.Short() {
		t.Skip("this builds programs with avo and wazero")
	}
	git, zip := releases(t)
	release{}.newModule(t, sqliteProgram, sqlite).run("go", "mod", "tidy")
	release{}.newModule(t, wazeroProgram, wazero+"@v1.11.0")
	for name, r := range map[string]release{"git": git, "zip": zip} {
		t.Run(name+"/avo", func(t *testing.T) { testAvoGenerator(t, r) })
		t.Run(name+"/sqlite", func(t *testing.T) { testSQLiteProgram(t, r) })
	}
	testEnabling(t, zip)
}

// avoGenerator has more values alive than there are registers, which avo alone refuses.
const avoGenerator = `package main

import (
	. "github.com/mmcloughlin/avo/build"
	"github.com/mmcloughlin/avo/pass"
	"github.com/mmcloughlin/avo/reg"
	"` + module + `"
	"` + avoHost + `"
)

func main() {
	pass.Compile = avo.Compile(regalloc.Default)
	TEXT("crowd", 0, "func(x uint64) uint64")
	var values []reg.Register
	for range 20 {
		value := Load(Param("x"), GP64())
		INCQ(value)
		values = append(values, value)
	}
	for _, value := range values[1:] {
		ADDQ(value, values[0])
	}
	Store(values[0], ReturnIndex(0))
	RET()
	Generate()
}
`

func testAvoGenerator(t *testing.T, r release) {
	got := r.newModule(t, avoGenerator, avoHost+"@"+r.version).run("go", "run", ".")
	if !strings.Contains(got, "TEXT ·crowd") || !strings.Contains(got, "(SP)") {
		t.Errorf("the generator printed no function with a spill:\n%s", got)
	}
}
