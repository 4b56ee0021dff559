module github.com/regalloc/regalloc

go 1.25.0

require github.com/google/go-cmp v0.7.0

require gonum.org/v1/gonum v0.17.0
