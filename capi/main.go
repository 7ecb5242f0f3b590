// Capi builds the C library that rs4gc.h declares:
//
//	go build -buildmode=c-shared -o librs4gc.so ./capi
//	go build -buildmode=c-archive -o librs4gc.a ./capi
package main

// If this package exported the functions itself, Go would write a header
// of its own beside the library, which could hide or replace rs4gc.h.
import _ "github.com/rs4gc/rs4gc/internal/capi"

func main() {}
