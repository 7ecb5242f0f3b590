// Makes LLVM IR safe for a moving collector, checks it, and packs its stack maps, inside your own process.
// Build the library with: go build -buildmode=c-shared -o librs4gc.so ./capi
//
// Each function returns the exit code of its command: 0, 1 for bad input or a finding, or 2 for bad usage.
// It always overwrites *result, which the caller must free, and keeps none of its arguments.
// It is safe from many threads, and never prints or exits.
#ifndef RS4GC_H
#define RS4GC_H

#include <stddef.h>

#ifdef __cplusplus
extern "C" {
#endif

// What the command would print on standard output and on standard error. Both end in NUL,
// which size does not count. After a failure, text is empty. A success may have warnings.
typedef struct { char *text; size_t size; char *messages; } rs4gc_result;

// Rewrites the module in the first size bytes of text, which need not end in NUL. The flags are
// those of `rs4gc opt`, ended by NULL, or NULL for none. They name no input or output file.
int rs4gc_rewrite(const char *text, size_t size, const char *const *flags, rs4gc_result *result);

// Looks for stale pointers and wrong bases in a rewritten module. The flags are those of `rs4gc check`,
// given likewise. The findings are the result's messages, and its text is empty.
int rs4gc_check(const char *text, size_t size, const char *const *flags, rs4gc_result *result);

// Converts the stack maps of an ELF object or of assembly, as `rs4gc stackmap --to=FORM` does.
// The form is "packed" or "llvm". The result's text is the new object or assembly, so go by its size.
int rs4gc_convert(const char *compiled, size_t size, const char *form, rs4gc_result *result);

// Frees what a result holds, and zeroes it. It does nothing to NULL or to a zeroed result.
void rs4gc_free(rs4gc_result *result);

#ifdef __cplusplus
}
#endif

#endif
