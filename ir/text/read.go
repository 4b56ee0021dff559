package text

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"
	"iter"
	"strings"

	"github.com/regalloc/regalloc/target"
)

// MaxLine is the limit of a line's length, in bytes.
const MaxLine = 1 << 26

// Read yields each function in r as soon as its last line is read. The functions have passed [ir.Func.Validate], and
// are the caller's to keep; those under one target share it. A fault is yielded as an [*Error] that names file, and
// ends the sequence.
func Read(file string, r io.Reader) iter.Seq2[*Unit, error] {
	return func(yield func(*Unit, error) bool) {
		p := parser{scanner: scanner{file: file}}
		goOn := func() bool {
			done := p.done
			p.done = nil
			if done != nil && !yield(done, nil) {
				return false
			}
			if p.err != nil {
				yield(nil, p.err)
			}
			return p.err == nil
		}
		chunks := bufio.NewScanner(r)
		chunks.Buffer(make([]byte, 1<<16), MaxLine+1)
		chunks.Split(wholeLines)
		for chunks.Scan() {
			// One string for many lines, so that names need no memory of their own.
			for line := range strings.Lines(chunks.Text()) {
				p.parseLine(line)
				if (p.done != nil || p.err != nil) && !goOn() {
					return
				}
			}
		}
		p.finishFile(chunks.Err())
		goOn()
	}
}

// Parse returns all the functions of a file's text, as [Read] yields them.
func Parse(file, source string) ([]*Unit, error) {
	var units []*Unit
	for u, err := range Read(file, strings.NewReader(source)) {
		if err != nil {
			return nil, err
		}
		units = append(units, u)
	}
	return units, nil
}

// wholeLines is a [bufio.SplitFunc] that takes all the complete lines at hand.
func wholeLines(data []byte, atEOF bool) (int, []byte, error) {
	n := len(data)
	if !atEOF {
		n = bytes.LastIndexByte(data, '\n') + 1
	}
	if n == 0 {
		return 0, nil, nil
	}
	return n, data[:n], nil
}

// A parser is given a file line by line. At most one of a target and a function is open.
type parser struct {
	scanner
	target *target.Target
	draft  *targetDraft // the open target
	fn     funcDraft    // open if its line is not 0
	done   *Unit        // the function that the last line closed
}

func (p *parser) parseLine(line string) {
	if p.line == 0 {
		line = strings.TrimPrefix(line, "\ufeff")
	}
	p.startLine(strings.TrimSuffix(strings.TrimSuffix(line, "\n"), "\r"))
	switch {
	case p.atEnd():
	case p.peek() == '%' && p.fn.line > 0:
		p.parseInst(p.parseDefs())
	default:
		p.parseAfterWord(p.name("a name"))
	}
	// Or a first line that is a comment would swallow a whole file with such line ends.
	if rest := p.text[p.at:]; rest != "" && strings.Contains(rest, "\r") {
		p.failf("a carriage return stands without a line feed")
	} else if !p.atEnd() {
		p.want("the end of the line")
	}
}

func (p *parser) parseAfterWord(word string) {
	// An opcode may be called func or target, but no name follows an opcode.
	heads := p.fn.line == 0 || isNameByte(p.peek()) && !strings.HasPrefix(p.text[p.at:], "->")
	switch {
	case heads && word == "target":
		p.finishItem()
		p.startTarget(p.name("the target's name"))
	case heads && word == "func":
		p.finishItem()
		p.startFunc(p.name("the function's name"))
	case p.draft != nil:
		p.parseTargetLine(word)
	case p.fn.line == 0:
		p.failf("want target, found %.24q", word)
	case p.peek() == ':' || p.peek() == '(':
		p.parseBlock(word)
	default:
		p.fn.operands = p.fn.operands[:0]
		p.parseInst(word)
	}
}

func (p *parser) finishItem() {
	if p.draft != nil {
		p.finishTarget()
	} else if p.fn.line > 0 {
		p.finishFunc()
	}
}

func (p *parser) finishFile(err error) {
	switch {
	case errors.Is(err, bufio.ErrTooLong):
		p.failAt(p.line+1, fmt.Errorf("the line is longer than %d bytes", MaxLine))
	case err != nil:
		p.failAt(p.line+1, err)
	default:
		p.finishItem()
	}
}
