package capi

/*
#include <stdlib.h>
#include "../../capi/rs4gc.h"

// Go cannot spell const. With these, the C compiler holds the exports against the header.
typedef const char const_char;
typedef const char *const const_string;
*/
import "C"

import (
	"strings"
	"unsafe"

	"github.com/rs4gc/rs4gc/internal/cmdline"
	"github.com/rs4gc/rs4gc/internal/ir/reader"
)

//export rs4gc_rewrite
func rs4gc_rewrite(text *C.const_char, size C.size_t, flags *C.const_string, result *C.rs4gc_result) C.int {
	return call("rs4gc_rewrite", unsafe.Pointer(text), size, result, func(module []byte) Outcome { return Rewrite(module, goStrings(flags)) })
}

//export rs4gc_check
func rs4gc_check(text *C.const_char, size C.size_t, flags *C.const_string, result *C.rs4gc_result) C.int {
	return call("rs4gc_check", unsafe.Pointer(text), size, result, func(module []byte) Outcome { return Check(module, goStrings(flags)) })
}

//export rs4gc_convert
func rs4gc_convert(compiled *C.const_char, size C.size_t, form *C.const_char, result *C.rs4gc_result) C.int {
	return call("rs4gc_convert", unsafe.Pointer(compiled), size, result, func(input []byte) Outcome { return Convert(input, C.GoString(form)) })
}

// call runs a command on the caller's memory.
func call(name string, input unsafe.Pointer, size C.size_t, result *C.rs4gc_result, command func([]byte) Outcome) C.int {
	if result == nil || input == nil && size > 0 {
		var message strings.Builder
		code := cmdline.ExitCode(cmdline.UsageErrorf("%s was given NULL for a text of %d bytes", name, size), &message)
		return deliver(Outcome{Code: code, Messages: message.String()}, result)
	}
	// A text past the limit is refused unread, and its size may not fit a slice.
	return deliver(command(unsafe.Slice((*byte)(input), min(size, reader.MaxSourceSize+1))), result)
}

func goStrings(next *C.const_string) (list []string) {
	for next != nil && *next != nil {
		list = append(list, C.GoString((*C.char)(*next)))
		next = (*C.const_string)(unsafe.Add(unsafe.Pointer(next), unsafe.Sizeof(*next)))
	}
	return list
}

func deliver(outcome Outcome, result *C.rs4gc_result) C.int {
	if result != nil {
		// Go's write barrier would read the old pointers, which may be anything.
		clear(unsafe.Slice((*byte)(unsafe.Pointer(result)), unsafe.Sizeof(*result)))
		result.text = C.CString(unsafe.String(unsafe.SliceData(outcome.Text), len(outcome.Text)))
		result.size = C.size_t(len(outcome.Text))
		result.messages = C.CString(outcome.Messages)
	}
	return C.int(outcome.Code)
}

//export rs4gc_free
func rs4gc_free(result *C.rs4gc_result) {
	if result != nil {
		C.free(unsafe.Pointer(result.text))
		C.free(unsafe.Pointer(result.messages))
		*result = C.rs4gc_result{}
	}
}
