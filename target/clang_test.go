package target_test

import (
	"fmt"
	"math/rand/v2"
	"os/exec"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/regalloc/regalloc/target"
)

// clangFlags makes clang compile for each built-in C ABI.
var clangFlags = map[string]string{
	"amd64-sysv":    "--target=x86_64-linux-gnu -mavx512f",
	"amd64-windows": "--target=x86_64-windows-msvc -mavx512f",
	"arm64-aapcs":   "--target=aarch64-linux-gnu",
	"arm64-apple":   "--target=arm64-apple-macos",
	"riscv64":       "--target=riscv64-linux-gnu -march=rv64g -mabi=lp64d",
	"386":           "--target=i386-linux-gnu -msse2",
	"arm":           "--target=armv7a-linux-gnueabihf -mfpu=neon",
}

var cTypes = []string{
	target.GPR: "void*", target.F64: "double", target.F32: "float", target.V128: "vector",
	target.I32: "int", target.I16: "short", target.I8: "char", target.YMM: "vector32", target.ZMM: "vector64",
}

// machineIR compiles C as far as a pass of LLVM, and returns a document for each function.
func machineIR(t *testing.T, flags, pass, source string) []string {
	t.Helper()
	clang, err := exec.LookPath("clang-19")
	if err != nil {
		t.Skip("clang-19 is not installed")
	}
	cmd := exec.CommandContext(t.Context(), clang,
		strings.Fields(flags+" -O1 -fno-pic -S -x c - -o - -mllvm -stop-after="+pass)...)
	cmd.Stdin = strings.NewReader(`typedef float vector __attribute__((vector_size(16)));
		typedef float vector32 __attribute__((vector_size(32)));
		typedef float vector64 __attribute__((vector_size(64)));
		` + source)
	out, err := cmd.CombinedOutput()
	if err != nil {
		t.Fatalf("%v\n%s", err, out)
	}
	return strings.Split(string(out), "\nname: ")[1:]
}

// ourName returns the register that LLVM's name stands for.
func ourName(tgt *target.Target, name string) string {
	encoded := func(c target.Class, number string) string {
		d := tgt.Description()
		regs := d.Classes[c].Regs
		return regs[slices.IndexFunc(regs, func(r string) bool { return strconv.Itoa(d.Encodings[r]) == number })]
	}
	switch arch, _, _ := strings.Cut(tgt.Name(), "-"); {
	case arch == "riscv64" && name[0] == 'x':
		return encoded(target.GPR, name[1:])
	case arch == "riscv64":
		return encoded(target.F64, name[1:len(name)-2])
	case arch == "arm64":
		return strings.NewReplacer("w", "x", "s", "d", "fp", "x29", "lr", "x30").Replace(name)
	case arch == "amd64":
		name = regexp.MustCompile(`^(r\d+)[dwb]$`).ReplaceAllString(name, "$1")
		name = regexp.MustCompile(`^e?([acd])[xl]$`).ReplaceAllString(name, "r${1}x")
		return strings.Replace(name, "e", "r", 1)
	}
	return name
}

func found(pattern, text string, convert func(string) string) (all []string) {
	for _, match := range regexp.MustCompile(pattern).FindAllStringSubmatch(text, -1) {
		all = append(all, convert(match[1]))
	}
	return all
}

// randomSignature returns a C function that reads each of its parameters, and where tgt says that they arrive.
func randomSignature(tgt *target.Target, random *rand.Rand, name string) (source string, regs, offsets []string) {
	var params, body []string
	assigner := tgt.Assigner()
	for k := range 1 + random.IntN(40) {
		class, attempt := target.Class(random.IntN(tgt.NumClasses())), assigner
		at, err := attempt.Arg(class)
		if err != nil {
			continue
		}
		if assigner = attempt; at.OnStack {
			offsets = append(offsets, strconv.Itoa(at.Offset))
		} else {
			regs = append(regs, tgt.RegName(at.Reg))
		}
		params = append(params, fmt.Sprintf("%s p%d", cTypes[class], k))
		body = append(body, fmt.Sprintf("*(%s volatile*)64 = p%d;", cTypes[class], k))
	}
	return fmt.Sprintf("void %s(%s) { %s }\n", name, strings.Join(params, ","), strings.Join(body, " ")), regs, offsets
}

func TestArgumentsArriveWhereClangReadsThem(t *testing.T) {
	for name, flags := range clangFlags {
		t.Run(name, func(t *testing.T) {
			tgt, _ := target.Builtin(name)
			random := rand.New(rand.NewPCG(1, 2))
			var sources []string
			var ours [][2][]string
			for k := range 60 {
				source, regs, offsets := randomSignature(tgt, random, fmt.Sprint("f", k))
				slices.Sort(offsets)
				sources, ours = append(sources, source), append(ours, [2][]string{regs, offsets})
			}
			functions := machineIR(t, flags, "finalize-isel", strings.Join(sources, ""))
			for k, want := range ours {
				regs := found(`- \{ reg: '\$(\w+)'`, functions[k], func(r string) string { return ourName(tgt, r) })
				offsets := found(`type: default, offset: (\d+)`, functions[k], strings.TrimSpace)
				slices.Sort(offsets)
				if diff := cmp.Diff([2][]string{regs, offsets}, want); diff != "" {
					t.Fatalf("%s-clang +ours\n%s", sources[k], diff)
				}
			}
		})
	}
}

// widestResult returns the C type that returns the most values of a class, and where tgt says that they are.
func widestResult(tgt *target.Target, class target.Class) (cType string, regs []string) {
	assigner := tgt.Assigner()
	for at, err := assigner.Result(class); err == nil; at, err = assigner.Result(class) {
		regs = append(regs, tgt.RegName(at.Reg))
	}
	// In a structure, C packs narrow values into one register, but for the floats and vectors of Arm.
	isArm := strings.HasPrefix(tgt.Name(), "arm")
	switch {
	case len(regs) == 0:
		return "", nil
	case len(regs) == 2 && class == target.GPR && tgt.ClassSize(class) == 4:
		return "long long", regs
	case len(regs) > 1 && (class <= target.F64 || isArm && class <= target.V128):
		return fmt.Sprintf("struct { %s %s; }", cTypes[class],
			strings.Join(target.Range("m", 1, uint8(len(regs))), "; "+cTypes[class]+" ")), regs
	}
	return cTypes[class], regs[:1]
}

func TestResultsAreWhereClangReturnsThem(t *testing.T) {
	for name, flags := range clangFlags {
		t.Run(name, func(t *testing.T) {
			tgt, _ := target.Builtin(name)
			var sources []string
			var ours [][]string
			for class := range target.Class(tgt.NumClasses()) {
				if cType, regs := widestResult(tgt, class); regs != nil {
					source := fmt.Sprintf("typedef %s t%d; t%[2]d f%[2]d(t%[2]d *p) { return *p; }\n", cType, class)
					sources, ours = append(sources, source), append(ours, regs)
				}
			}
			functions := machineIR(t, flags, "finalize-isel", strings.Join(sources, ""))
			for k, want := range ours {
				ret := strings.ReplaceAll(regexp.MustCompile(`RET.*`).FindString(functions[k]), "$noreg", "")
				clangs := found(`\$(\w+)`, ret, func(r string) string { return ourName(tgt, r) })
				if diff := cmp.Diff(clangs, want); diff != "" {
					t.Errorf("%s-clang +ours\n%s", sources[k], diff)
				}
			}
		})
	}
}

// A value that clang keeps in its register across a call needs no slot, but for the save of that register.
func TestVectorsOutlastACallWhereClangKeepsThem(t *testing.T) {
	for _, name := range []string{"amd64-sysv", "amd64-windows"} {
		tgt, _ := target.Builtin(name)
		for class, constraint := range map[target.Class]string{
			target.V128: "vector v", target.YMM: "vector32 v", target.ZMM: "vector64 v", target.Mask: "short k",
		} {
			cType, letter, _ := strings.Cut(constraint, " ")
			source := fmt.Sprintf(`void g(void); void f(void) { %s x;
				__asm__ volatile("" : "=%s"(x)); g(); __asm__ volatile("" :: "%[2]s"(x)); }`, cType, letter)
			spilled := strings.Contains(machineIR(t, clangFlags[name], "virtregrewriter", source)[0], "spill-slot")
			if destroyed := tgt.ClassSet(class).Minus(tgt.OverlapsAny(tgt.CallClobbers())).IsEmpty(); destroyed != spilled {
				t.Errorf("%s: a call destroys all of %s: %v, and for clang %v", name, tgt.ClassName(class), destroyed, spilled)
			}
		}
	}
}

func TestSavedRegistersAreThoseThatClangSaves(t *testing.T) {
	for name, flags := range clangFlags {
		t.Run(name, func(t *testing.T) {
			tgt, _ := target.Builtin(name)
			var written, ours []string
			for r := range tgt.ClassSet(target.GPR).Union(tgt.ClassSet(target.F64)).All() {
				if written = append(written, strconv.Quote(tgt.RegName(r))); tgt.Saved().Has(r) {
					ours = append(ours, tgt.RegName(r))
				}
			}
			source := `void f(void) { __asm__ volatile("" ::: ` + strings.Join(written, ",") + "); }"
			function := machineIR(t, flags+" -fomit-frame-pointer", "prologepilog", source)[0]
			clangs := found(`callee-saved-register: '\$(\w+)'`, function, func(r string) string { return ourName(tgt, r) })
			reserved := tgt.Description().Reserved
			clangs = slices.DeleteFunc(clangs, func(r string) bool { return slices.Contains(reserved, r) })
			if diff := cmp.Diff(slices.Sorted(slices.Values(clangs)), slices.Sorted(slices.Values(ours))); diff != "" {
				t.Errorf("-clang +ours\n%s", diff)
			}
		})
	}
}
