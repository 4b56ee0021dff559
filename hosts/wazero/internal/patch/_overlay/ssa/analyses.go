package ssa

// AnalyseForStock builds the loop forest and the table of common dominators, which only wazero's allocator reads.
func AnalyseForStock(b Builder) {
	passBuildLoopNestingForest(b.(*builder))
	passBuildDominatorTree(b.(*builder))
}
