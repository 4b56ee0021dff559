//go:build unix

package main

import (
	"bytes"
	"errors"
	"fmt"
	"image"
	"image/color"
	"math/rand/v2"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/gen2brain/webp"
	"github.com/goccy/go-graphviz"
	"github.com/ncruces/go-sqlite3"
	_ "github.com/ncruces/go-sqlite3/embed"
	"github.com/wasilibs/go-re2"
)

func seeded() *rand.Rand { return rand.New(rand.NewPCG(1, 2)) }

// querySQLite fills and indexes a table, then groups, joins and sorts it.
func querySQLite() (result []byte, err error) {
	const rows, prime = 60000, 100003
	db, err := sqlite3.Open(":memory:")
	if err != nil {
		return nil, err
	}
	defer func() { err = errors.Join(err, db.Close()) }()
	if err := db.Exec(fmt.Sprintf(`
		CREATE TABLE t (id INTEGER PRIMARY KEY, k INTEGER, name TEXT);
		WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < %d)
		INSERT INTO t SELECT i, i * 7919 %% %d, printf('name-%%x', i * 31 %% 4001) FROM n;
		CREATE INDEX by_k ON t (k)`, rows, prime)); err != nil {
		return nil, err
	}
	query, _, err := db.Prepare(`
		SELECT a.name, sum(b.k) FROM t a JOIN t b ON b.k = a.k WHERE a.name LIKE 'name-%' GROUP BY 1 ORDER BY 2, 1`)
	if err != nil {
		return nil, err
	}
	var missing int64
	for i := range int64(rows) {
		missing += (i + 1) * 7919 % prime
	}
	for query.Step() {
		missing -= query.ColumnInt64(1)
		result = fmt.Appendln(result, query.ColumnText(0), query.ColumnInt64(1))
	}
	if err = errors.Join(query.Err(), query.Close()); err == nil && missing != 0 {
		err = fmt.Errorf("the sum is off by %d", missing)
	}
	return result, err
}

var picture = sync.OnceValue(func() *image.NRGBA {
	random, m := seeded(), image.NewNRGBA(image.Rect(0, 0, 384, 256))
	for y := range m.Rect.Dy() {
		for x := range m.Rect.Dx() {
			m.SetNRGBA(x, y, color.NRGBA{uint8(x + random.IntN(9)), uint8(x * y / 97), uint8(y ^ x/8), 255})
		}
	}
	return m
})

// codeWebP encodes a picture with loss and without, and decodes both.
func codeWebP() (result []byte, err error) {
	if webp.Dynamic() == nil {
		return nil, errors.New("a native libwebp is in use: build with -tags=nodynamic")
	}
	for _, lossless := range []bool{false, true} {
		var file bytes.Buffer
		if err := webp.Encode(&file, picture(), webp.Options{Quality: 75, Method: 4, Lossless: lossless}); err != nil {
			return nil, err
		}
		result = append(result, file.Bytes()...)
		decoded, err := webp.DecodeAll(&file)
		if err != nil {
			return nil, err
		}
		pixels, ok := decoded.Image[0].(*image.RGBA)
		if !ok || lossless && !bytes.Equal(pixels.Pix, picture().Pix) {
			return nil, errors.New("the picture did not come back")
		}
		result = append(result, pixels.Pix...)
	}
	return result, nil
}

var (
	patterns = []string{
		`[a-z]+q[a-e]{3}z\b`, `(?i)\bzz[a-z]*ab\b`, `([a-f]{4})[g-z]+ ([u-z]{4})`, `\b[aeiou]{5}`, `a[a-z ]{9}zzq`,
	}
	words = sync.OnceValue(func() []byte {
		random, text := seeded(), make([]byte, 1<<20)
		for i := range text {
			text[i] = "abcdefghijklmnopqrstuvwxyz    "[random.IntN(30)]
		}
		return text
	})
	expectedMatches = sync.OnceValue(func() (all [][][]int) {
		for _, pattern := range patterns {
			all = append(all, regexp.MustCompile(pattern).FindAllSubmatchIndex(words(), -1))
		}
		return all
	})
)

// matchRE2 compiles patterns and searches a text, and compares the matches with those of package regexp.
func matchRE2() (result []byte, err error) {
	for range 4 {
		for i, pattern := range patterns {
			matches := re2.MustCompile(pattern).FindAllSubmatchIndex(words(), -1)
			if !slices.EqualFunc(matches, expectedMatches()[i], slices.Equal) {
				return nil, fmt.Errorf("%s matches elsewhere than in package regexp", pattern)
			}
			result = fmt.Appendln(result, matches)
		}
	}
	return result, nil
}

// layOutGraph lays out a graph in layers. Each node and edge must get a position.
func layOutGraph() (result []byte, err error) {
	const nodes = 130
	random, source := seeded(), []byte("strict digraph {")
	edges := map[[2]int]bool{}
	for to := 1; to < nodes; to++ {
		for range 2 {
			from := random.IntN(to)
			edges[[2]int{from, to}] = true
			source = fmt.Appendf(source, "n%d -> n%d\n", from, to)
		}
	}
	engine, err := graphviz.New(ctx)
	if err != nil {
		return nil, err
	}
	graph, err := graphviz.ParseBytes(append(source, '}'))
	if err != nil {
		return nil, err
	}
	var out strings.Builder
	err = errors.Join(engine.Render(ctx, graph, graphviz.XDOT, &out), graph.Close(), engine.Close())
	if n := strings.Count(out.String(), "pos="); err == nil && n != nodes+len(edges) {
		err = fmt.Errorf("%d positions for %d nodes and %d edges", n, nodes, len(edges))
	}
	return []byte(out.String()), err
}
