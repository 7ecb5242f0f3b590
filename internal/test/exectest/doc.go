// Package exectest holds the tests that run rewritten programs on the collector in examples/.
//
//	go test ./internal/test/exectest -v -run Generated/ordinary -programs=2000 -batch=100
//	go test ./internal/test/exectest -run Generated/frame$ -first-seed=17 -programs=1
//	go test ./internal/test/exectest -run Generated/plain -features=llvm \
//		-rewriter='opt-22 -S -passes=rewrite-statepoints-for-gc'
package exectest
