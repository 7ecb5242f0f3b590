package rs4gc_test

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"log"

	"github.com/rs4gc/rs4gc"
)

func ExampleRewrite() {
	source := []byte(`
declare void @collect()

define ptr addrspace(1) @keep(ptr addrspace(1) %object) gc "statepoint-example" {
  call void @collect()
  ret ptr addrspace(1) %object
}`)
	result, err := rs4gc.Rewrite(context.Background(), source, rs4gc.Options{})
	if err != nil {
		log.Fatal(err)
	}
	for line := range bytes.Lines(result.Text) {
		if bytes.Contains(line, []byte("%object.relocated")) {
			fmt.Printf("%s\n", bytes.TrimSpace(line))
		}
	}
	// Output:
	// %object.relocated = call coldcc ptr addrspace(1) @llvm.experimental.gc.relocate.p1(token %statepoint_token, i32 0, i32 0) ; (%object, %object)
	// ret ptr addrspace(1) %object.relocated
}

func ExampleError() {
	source := []byte("define i32 @f() {\n  ret i32 %missing\n}")
	_, err := rs4gc.Rewrite(context.Background(), source, rs4gc.Options{Filename: "f.ll"})
	var failure *rs4gc.Error
	if errors.As(err, &failure) {
		for _, d := range failure.Diagnostics {
			fmt.Println(d)
			fmt.Printf("%s\n%*s\n", d.LineText, d.Column, "^")
		}
	}
	// Output:
	// f.ll:2:11: error: use of undefined value '%missing' in function @f
	//   ret i32 %missing
	//           ^
}
