package explain

import (
	"flag"
	"os"
	"strings"
	"testing"

	"github.com/regalloc/regalloc"
	"github.com/regalloc/regalloc/ir"
)

var picture = flag.String("picture", "", "save a screenshot of the example's page in this `file`, for the docs")

func pageOf(t *testing.T, title string, funcs ...Func) string {
	t.Helper()
	var page strings.Builder
	must(t, Write(&page, title, funcs))
	return page.String()
}

func TestInABrowser(t *testing.T) {
	b := startBrowser(t)
	example, err := os.ReadFile("../../examples/sum.ra")
	must(t, err)
	sum := allocate(t, string(example), regalloc.Levels()...)
	long := allocate(t, longFunction(300), regalloc.Levels()...)
	for name, test := range map[string]func(){
		"links":     func() { testLinks(b, long) },
		"following": func() { testFollowing(b, sum) },
		"index":     func() { testIndex(b, sum, long) },
		"layout":    func() { testLayout(b, long) },
		"names":     func() { testNamesStayText(b, string(example)) },
	} {
		t.Run(name, func(t *testing.T) {
			b.T = t
			test()
		})
	}
}

func testLinks(b *browser, long Func) {
	b.open(pageOf(b.T, "long", long))
	b.want(`onScreen($(".dearest-edits a")) && onScreen($(".rankings a"))`, true)
	b.click(`$(".dearest-edits .load > a")`)
	b.want(`scrollY > 4000 && onScreen($(":target"))`, true)
	b.want(`$(":target .load b").textContent`, "%q@[0]")
	const bottom = `.getBoundingClientRect().bottom`
	b.want(`$(":target ~ .chart > :last-child")`+bottom+` - $(":target").parentElement`+bottom, 2)
	b.click(`$(":target .load small a")`)
	b.want(`onScreen($(":target")) && $(":target").firstChild.textContent`, "call [clobber=r0,r1,r2]")
	b.click(`$$(".inst a").find(a => a.textContent == "done")`)
	b.want(`onScreen($(":target")) && $(":target").textContent.startsWith("done:")`, true)
	b.click(`$("header a")`)
	b.click(`$(".rankings a")`)
	b.want(`onScreen($(":target")) && $(":target").textContent.includes("×100 · loop at depth 1")`, true)
}

func testFollowing(b *browser, sum Func) {
	b.open(pageOf(b.T, "sum.ra", sum))
	const marked = `[...new Set($$(".row > :first-child b").filter(e => getComputedStyle(e).backgroundColor !=
		"rgba(0, 0, 0, 0)").map(e => e.textContent))]`
	b.click(`$$(".inst b").find(e => e.textContent == "%n")`)
	b.want(marked, "[%n]")
	b.want(`$("output").textContent.startsWith("%n: row 1 of ") && $$(".trail.slot").length > 0`, true)
	if *picture != "" {
		b.screenshot(*picture)
	}
	b.click(`$("#next")`)
	b.press("n")
	b.press("p")
	b.want(`$("output").textContent.startsWith("%n: row 2 of ") && onScreen($(".current"))`, true)
	b.click(`$('header [data-level="0"]')`)
	b.want(`$("[aria-pressed=true]").textContent`, "baseline")
	b.click(`$('.held[title^="%x in"]')`)
	b.want(marked, "[%x]")
	b.press("Escape")
	b.want(marked, "[]")
	b.want(`$$(".trail").length`, 0)
}

func testIndex(b *browser, sum, long Func) {
	free := allocate(b.T, header+"func free\nentry:\n"+strings.Repeat("nop\n", 50), regalloc.Levels()...)
	b.open(pageOf(b.T, "three", free, sum, long))
	const names = `$$("nav a").map(a => a.textContent)`
	const shown = `$$("h1").filter(onScreen).map(h => h.firstChild.data.trim())`
	b.want(names, "[long sum free]")
	b.want(shown, "[three]")
	b.click(`$("nav th button")`)
	b.want(names, "[long free sum]")
	b.click(`$$("nav a")[2]`)
	b.want(shown, "[sum]")
	b.click(`$(":target .dearest-edits a")`)
	b.want(`onScreen($(":target"))`, true)
	b.click(`$("#f1 h1 a")`)
	b.want(shown, "[three]")
}

func testLayout(b *browser, long Func) {
	b.open(pageOf(b.T, "four levels", long))
	b.want(`document.documentElement.scrollWidth <= innerWidth && $$("header button, th").every(onScreen)`, true)
	for theme, paper := range map[string]string{"light": "rgb(255, 255, 255)", "dark": "rgb(22, 24, 29)"} {
		b.setTheme(theme)
		b.want(`getComputedStyle(document.body).backgroundColor`, paper)
	}
	b.setTheme("light")
	b.want(`performance.getEntriesByType("resource").length`, 0)
}

func testNamesStayText(b *browser, source string) {
	const markup = `"></script><img src=x>`
	f := allocate(b.T, source, regalloc.Default)
	for v := range ir.Value(f.source().NumValues()) {
		f.source().NameValue(v, markup)
	}
	f.source().NameBlock(1, markup)
	b.open(pageOf(b.T, markup, f))
	b.click(`$(".held")`)
	b.want(`$$("img").length`, 0)
	b.want(`document.title`, markup+" · regalloc")
	b.want(`$("output").textContent.split(":")[0]`, "%"+markup)
}
