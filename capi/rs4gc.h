// Makes LLVM IR safe for a moving collector, as `rs4gc opt` does, inside your own process.
// Build the library with: go build -buildmode=c-shared -o librs4gc.so ./capi
#ifndef RS4GC_H
#define RS4GC_H

#include <stddef.h>

#ifdef __cplusplus
extern "C" {
#endif

// What the command would print on standard output and on standard error. Both end in NUL,
// which size does not count. After a failure, text is empty. A success may have warnings.
typedef struct { char *text; size_t size; char *messages; } rs4gc_result;

// Rewrites the module in the first size bytes of text, which need not end in NUL.
//
// The flags are those of `rs4gc opt`, ended by NULL, or NULL for none. They name no input
// or output file. It returns the command's exit code: 0, 1 for bad input, or 2 for bad usage.
// It always overwrites *result, which the caller must free, and keeps none of its arguments.
//
// It is safe from many threads, and never prints or exits.
int rs4gc_rewrite(const char *text, size_t size, const char *const *flags, rs4gc_result *result);

// Frees what a result holds, and zeroes it. It does nothing to NULL or to a zeroed result.
void rs4gc_free(rs4gc_result *result);

#ifdef __cplusplus
}
#endif

#endif
