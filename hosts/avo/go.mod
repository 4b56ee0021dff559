module github.com/regalloc/regalloc/hosts/avo

go 1.25.0

require (
	github.com/mmcloughlin/avo v0.6.0
	github.com/regalloc/regalloc v0.0.0-20270104184347-415ef33e0027
	golang.org/x/sys v0.35.0
)

require (
	golang.org/x/mod v0.27.0 // indirect
	golang.org/x/sync v0.16.0 // indirect
	golang.org/x/tools v0.36.0 // indirect
	gonum.org/v1/gonum v0.17.0 // indirect
)
