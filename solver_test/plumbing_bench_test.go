package solver_test

import (
	"path/filepath"
	"strings"
	"testing"

	"github.com/regalloc/regalloc"
	"github.com/regalloc/regalloc/check"
	"github.com/regalloc/regalloc/ir"
	"github.com/regalloc/regalloc/ir/text"
)

// benchmarkCorpus times, for each file of the corpus, the pass that prepare returns.
func benchmarkCorpus(b *testing.B, prepare func(b *testing.B, source string, units []*text.Unit) (pass func())) {
	for _, file := range sharedFiles(b, "corpus/*.ra") {
		b.Run(strings.TrimSuffix(filepath.Base(file), ".ra"), func(b *testing.B) {
			source, units := readUnits(b, file)
			size := 0
			for _, u := range units {
				size += u.Func.Size()
			}
			pass := prepare(b, source, units)
			for pass(); b.Loop(); {
				pass()
			}
			b.ReportMetric(float64(b.Elapsed().Nanoseconds())/float64(b.N)/float64(size), "ns/inst")
		})
	}
}

func BenchmarkParse(b *testing.B) {
	benchmarkCorpus(b, func(b *testing.B, source string, _ []*text.Unit) func() {
		b.SetBytes(int64(len(source)))
		return func() {
			for _, err := range text.Read("", strings.NewReader(source)) {
				if err != nil {
					b.Fatal(err)
				}
			}
		}
	})
}

// BenchmarkCold takes a new allocator for each file, so its time and memory include all growing.
func BenchmarkCold(b *testing.B) {
	benchmarkCorpus(b, func(b *testing.B, _ string, units []*text.Unit) func() {
		b.ReportAllocs()
		return func() {
			var allocator *regalloc.Allocator
			for i, u := range units {
				if i == 0 || u.Target != units[i-1].Target {
					allocator = regalloc.New(u.Target)
				}
				mustAllocate(b, allocator, u.Func, regalloc.Default)
			}
		}
	})
}

// BenchmarkBuild reads each function through the API and builds it again, as a host would from its own form.
func BenchmarkBuild(b *testing.B) {
	benchmarkCorpus(b, func(_ *testing.B, _ string, units []*text.Unit) func() {
		var f ir.Func
		return func() {
			for _, u := range units {
				rebuild(&f, u.Func)
			}
		}
	})
}

func rebuild(f, from *ir.Func) {
	f.Reset(from.Name())
	for v := range ir.Value(from.NumValues()) {
		f.NewValue(from.Class(v))
	}
	for b := range ir.Block(from.NumBlocks()) {
		f.Start(f.NewBlock(from.Params(b)...))
		freq, _ := from.Freq(b)
		f.SetFreq(b, freq)
		for i, end := from.Insts(b); i < end; i++ {
			if f.Add(from.Opcode(i), from.Operands(i)...); from.IsPlain(i) {
				continue
			}
			if from.HasClobbers(i) {
				f.Clobber(i, from.Clobbers(i))
			}
			if from.IsRemat(i) {
				f.MarkRemat(i, from.RematCost(i))
			}
			if limit, given := from.MemLimit(i); given {
				f.LimitMem(i, limit)
			}
		}
	}
	for e := range ir.Edge(from.NumEdges()) {
		source, to := from.Ends(e)
		f.AddEdge(source, to, from.Args(e)...)
	}
}

func BenchmarkCheck(b *testing.B) {
	benchmarkCorpus(b, func(b *testing.B, _ string, units []*text.Unit) func() {
		var checker check.Checker
		var results []*regalloc.Result
		for _, u := range units {
			results = append(results, allocate(b, u.Target, u.Func, regalloc.Default).Clone())
		}
		return func() {
			for k, result := range results {
				if err := checker.Check(units[k].Target, &result.Allocation); err != nil {
					b.Fatal(err)
				}
			}
		}
	})
}
