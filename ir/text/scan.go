package text

import (
	"fmt"
	"math"
	"strconv"
	"strings"
)

// A scanner reads the tokens of one line. It remembers the first fault, and from then on is at the line's end.
type scanner struct {
	file string
	line int
	text string
	at   int // the start of the next token
	err  error
}

func (s *scanner) startLine(text string) {
	s.line++
	s.text = text
	s.skipTo(0)
}

func (s *scanner) skipTo(at int) {
	for at < len(s.text) && (s.text[at] == ' ' || s.text[at] == '\t') {
		at++
	}
	s.at = at
}

// peek returns the next token's first byte. The line's end looks like a comment.
func (s *scanner) peek() byte {
	if s.at < len(s.text) {
		return s.text[s.at]
	}
	return '#'
}

func (s *scanner) atEnd() bool { return s.peek() == '#' }

func (s *scanner) accept(c byte) bool {
	if s.peek() != c {
		return false
	}
	s.skipTo(s.at + 1)
	return true
}

func (s *scanner) acceptArrow() bool {
	if !strings.HasPrefix(s.text[s.at:], "->") {
		return false
	}
	s.skipTo(s.at + 2)
	return true
}

func (s *scanner) expect(c byte) {
	if !s.accept(c) {
		s.want(strconv.Quote(string(c)))
	}
}

func (s *scanner) failAt(line int, err error) {
	if s.err == nil {
		s.err = &Error{s.file, line, err}
	}
	s.at = len(s.text)
}

func (s *scanner) failf(format string, args ...any) { s.failAt(s.line, fmt.Errorf(format, args...)) }

func (s *scanner) want(what string) {
	if s.atEnd() {
		s.failf("want %s, found the end of the line", what)
	} else {
		s.failf("want %s, found %.24q", what, strings.TrimSpace(s.text[s.at:]))
	}
}

// nameBytes has a 1 for each byte from $ to z that a name may have.
const nameBytes = "1........11.1111111111.......11111111111111111111111111....1.11111111111111111111111111"

func isNameByte(c byte) bool { return int(c-'$') < len(nameBytes) && nameBytes[c-'$'] == '1' }

// name reads a name, and says what it stands for if there is none.
func (s *scanner) name(what string) string {
	text, end := s.text, s.at
	for end < len(text) && isNameByte(text[end]) {
		end++
	}
	if end > s.at && end < len(text) && text[end] == '>' && text[end-1] == '-' {
		end--
	}
	if end == s.at {
		s.want(what)
		return ""
	}
	name := text[s.at:end]
	s.skipTo(end)
	return name
}

// names reads = and the names that follow it.
func (s *scanner) names() (names []string) {
	for s.expect('='); !s.atEnd(); {
		names = append(names, s.name("a register"))
	}
	return names
}

func (s *scanner) number() float64 {
	end := s.at
	for end < len(s.text) && (isNameByte(s.text[end]) || s.text[end] == '+') {
		end++
	}
	x, err := strconv.ParseFloat(s.text[s.at:end], 64)
	if err != nil {
		s.want("a number")
		return 0
	}
	s.skipTo(end)
	return x
}

func (s *scanner) wholeNumber() int {
	x := s.number()
	if x < 0 || x > math.MaxInt32 || x != math.Trunc(x) {
		s.failf("%v is not a whole number from 0 to %d", x, math.MaxInt32)
		return 0
	}
	return int(x)
}
