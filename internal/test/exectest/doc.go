// Package exectest holds the tests that run rewritten programs on the collector in examples/.
//
//	go test ./internal/test/exectest -programs=2000
//	go test ./internal/test/exectest -run Generated -first-seed=17 -programs=1
//	go test ./internal/test/exectest -run Generated -features=llvm \
//		-rewriter='opt-22 -S -passes=rewrite-statepoints-for-gc'
package exectest
