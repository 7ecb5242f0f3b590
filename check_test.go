package rs4gc_test

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"testing"

	"github.com/rs4gc/rs4gc"
)

const holdsAPointer = `declare void @collect()
define ptr addrspace(1) @hold(ptr addrspace(1) %p) gc "statepoint-example" {
  call void @collect()
  ret ptr addrspace(1) %p
}
`

func ExampleCheck() {
	ctx, options := context.Background(), rs4gc.Options{Filename: "hold.ll"}
	_, err := rs4gc.Check(ctx, []byte(holdsAPointer), options)
	if failure, ok := errors.AsType[*rs4gc.Error](err); ok {
		fmt.Println("before:", strings.TrimSpace(failure.Diagnostics[0].LineText))
	}
	result, err := rs4gc.Rewrite(ctx, []byte(holdsAPointer), options)
	if err == nil {
		_, err = rs4gc.Check(ctx, result.Text, options)
	}
	fmt.Println("after:", err)
	// Output:
	// before: call void @collect()
	// after: <nil>
}

func TestCheckTakesTheOptionsOfTheRewrite(t *testing.T) {
	source := strings.NewReplacer("addrspace(1)", "addrspace(2)", "statepoint-example", "mine").Replace(holdsAPointer)
	options := rs4gc.Options{Collectors: map[string][]uint32{"mine": {2}}, EmitCollector: "statepoint-example", GlobalRoots: true, Prune: true}
	result, err := rs4gc.Rewrite(t.Context(), []byte(source), options)
	if err != nil {
		t.Fatal(err)
	}
	if warnings, err := rs4gc.Check(t.Context(), result.Text, options); err != nil || len(warnings) > 0 {
		t.Errorf("got %v and %v for a sound module", warnings, err)
	}
	stale := strings.Replace(string(result.Text), "ret ptr addrspace(2) %p.relocated", "ret ptr addrspace(2) %p", 1)
	if _, err := rs4gc.Check(t.Context(), []byte(stale), options); !errors.As(err, new(*rs4gc.Error)) {
		t.Errorf("got %v for a stale use", err)
	}
	if len(options.Collectors) != 1 {
		t.Errorf("the options now have %v", options.Collectors)
	}
}
