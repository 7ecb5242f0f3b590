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
	if result == nil || text == nil && size > 0 {
		var message strings.Builder
		code := cmdline.ExitCode(cmdline.UsageErrorf("rs4gc_rewrite was given NULL for a text of %d bytes", size), &message)
		return deliver(Outcome{Code: code, Messages: message.String()}, result)
	}
	// A text past the limit is refused unread, and its size may not fit a slice.
	module := unsafe.Slice((*byte)(unsafe.Pointer(text)), min(size, reader.MaxSourceSize+1))
	return deliver(Rewrite(module, goStrings(flags)), result)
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
