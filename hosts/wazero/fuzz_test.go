package main

import "testing"

func TestJudge(t *testing.T) {
	for _, c := range []struct {
		interpreted, stock, level string
		want                      tally
	}{
		{"a", "a", "a", tally{}},
		{"a", "a", "b", tally{atALevel: 1}},
		{"a", "b", "a", tally{underStock: 1}},
		{"a", "b", "b", tally{underStock: 1, atALevel: 1}},
		{failed, failed, failed, tally{underStock: 1, atALevel: 1}},
	} {
		var got tally
		right := got.judge(c.interpreted, c.stock, []string{c.interpreted, c.level})
		if got != c.want || right != (c.want.atALevel == 0) {
			t.Errorf("%+v: got %+v and %v", c, got, right)
		}
	}
}
