module github.com/regalloc/regalloc/hosts/wazero

go 1.25.0

require (
	github.com/regalloc/regalloc v0.0.0-20270104184347-415ef33e0027
	github.com/tetratelabs/wazero v1.12.0
	golang.org/x/mod v0.27.0
	golang.org/x/sys v0.44.0
)

require gonum.org/v1/gonum v0.17.0 // indirect
