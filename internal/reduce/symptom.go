package reduce

import (
	"regexp"
	"strings"
)

var particulars = regexp.MustCompile(`func \S+|block \S+|instruction \d+ \(\S+\)|%\S+|\S*\d\S*|[:,]`)

// Symptom returns the first line of an error, less the names and numbers that change as a function shrinks.
// It is empty for nil.
func Symptom(err error) string {
	if err == nil {
		return ""
	}
	line, _, _ := strings.Cut(err.Error(), "\n")
	return "error " + strings.Join(strings.Fields(particulars.ReplaceAllString(line, "")), " ")
}
