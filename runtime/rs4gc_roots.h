// Finds the roots of a moving collector: on the stack, by stack maps, and in globals.
// For x86-64 and AArch64 Linux. Build it with your collector: cc -c runtime/*.c
//
// Any number of threads may call these functions at once. None calls malloc.
#ifndef RS4GC_ROOTS_H
#define RS4GC_ROOTS_H

#include <stddef.h>

#ifdef __cplusplus
extern "C" {
#endif

// What the functions return. Later releases may add errors.
enum {
  RS4GC_OK = 0,
  RS4GC_DAMAGED_MAP = 1,
  RS4GC_UNKNOWN_VERSION = 2,
  RS4GC_UNSUPPORTED_ROOT = 3,
  RS4GC_AMBIGUOUS_MAP = 4,
  RS4GC_UNREADABLE_FILE = 5,
  RS4GC_CANNOT_UNWIND = 6,
  RS4GC_NO_MEMORY = 7,
  RS4GC_NO_SUCH_MAP = 8,
};

// Returns a sentence for a result of any function here.
const char *rs4gc_error_text(int error);

// Returns the new address of an object. It sees only bases, never null, and may see one
// twice, but never sees what it returned. A 32-bit pointer comes zero-extended, and must still fit.
typedef void *(*rs4gc_mover)(void *object, void *context);

// Reads the maps of the program and its libraries. After dlopen or dlclose, the next
// walk does the same before it starts, unless this has been called again.
int rs4gc_load_maps(void);

// Updates the roots in the calling thread's frames, and steps over native frames.
// After an error, some roots have moved and others have not.
int rs4gc_move_stack_roots(rs4gc_mover move, void *context);

// Updates the globals that `rs4gc opt --global-roots` listed. One thread calls it in each collection.
// Meanwhile this library and the dynamic loader are locked, so the mover must not use them or wait for a thread that does.
int rs4gc_move_global_roots(rs4gc_mover move, void *context);

// For a JIT: adds the contents of a relocated section .llvm_stackmaps, rs4gc_stackmap or
// rs4gc_globals. They are not read again. The JIT must also register the code's .eh_frame.
int rs4gc_add_map(const void *section, size_t size);

// Removes what was added from that address. Its code must be on no thread's stack.
int rs4gc_remove_map(const void *section);

#ifdef __cplusplus
}
#endif

#endif
