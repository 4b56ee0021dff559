module github.com/regalloc/regalloc

go 1.25.0
