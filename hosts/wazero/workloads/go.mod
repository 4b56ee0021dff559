module github.com/regalloc/regalloc/hosts/wazero/workloads

go 1.25.0

require (
	github.com/gen2brain/webp v0.5.5
	github.com/goccy/go-graphviz v0.2.10
	github.com/ncruces/go-sqlite3 v0.30.4
	github.com/tetratelabs/wazero v1.12.0
	github.com/wasilibs/go-re2 v1.10.0
	golang.org/x/sys v0.44.0
)

require (
	github.com/disintegration/imaging v1.6.2 // indirect
	github.com/ebitengine/purego v0.8.3 // indirect
	github.com/flopp/go-findfont v0.1.0 // indirect
	github.com/fogleman/gg v1.3.0 // indirect
	github.com/golang/freetype v0.0.0-20170609003504-e2365dfdc4a0 // indirect
	github.com/ncruces/julianday v1.0.0 // indirect
	github.com/wasilibs/wazero-helpers v0.0.0-20240620070341-3dff1577cd52 // indirect
	golang.org/x/image v0.21.0 // indirect
	golang.org/x/text v0.32.0 // indirect
)
