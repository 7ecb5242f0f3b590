// Finds the roots of a moving collector: on stacks and in globals. It reads stack maps on x86-64 and
// AArch64 Linux, and linked frames everywhere. Build it with your collector: cc -c runtime/*.c
//
// Any number of threads may call these functions at once. A walk of a stack takes no lock
// and calls no malloc; docs/runtime.md has the few exceptions.
#ifndef RS4GC_ROOTS_H
#define RS4GC_ROOTS_H

#include <stddef.h>
#include <stdint.h>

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
  RS4GC_LOST_MAP = 9,
  RS4GC_NOT_AT_SAFEPOINT = 10,
  RS4GC_NOT_SUSPENDED = 11,
  RS4GC_BROKEN_CHAIN = 12,
  RS4GC_CHANGED_THREAD = 13,
};

// Returns a sentence for a result of any function here.
const char *rs4gc_error_text(int error);

// Returns the new address of an object. It sees only bases, never null, and may see one
// twice, but never sees what it returned. A 32-bit pointer comes zero-extended, and must still fit.
typedef void *(*rs4gc_mover)(void *object, void *context);

// Reads the maps of the program and its libraries now. Otherwise a walk reads those that it needs.
int rs4gc_load_maps(void);

// Updates the roots in the calling thread's frames, and steps over native frames.
// After an error, some roots have moved and others have not.
int rs4gc_move_stack_roots(rs4gc_mover move, void *context);

// Updates the globals that rs4gc listed. One thread calls it in each collection. While a library that
// dlopen loaded is open, this holds the dynamic loader's lock. The mover must not use the loader or remove a map.
int rs4gc_move_global_roots(rs4gc_mover move, void *context);

// ---- Fibers, and threads that wait ----

// Where a stack was left. Its contents are private.
typedef struct {
  void *words[16];
} rs4gc_stack;

// Native code calls this before it switches away or blocks. The function that calls
// it must not return, touch a GC pointer or walk its stack as the running one until it has called rs4gc_resume.
void rs4gc_suspend(rs4gc_stack *stack);

// Fails if the stack has changed its thread, and the program has linked frames that cannot follow it. So does every later walk.
int rs4gc_resume(rs4gc_stack *stack);

// Updates the roots of a suspended stack, from any thread. The stack must stay suspended meanwhile.
int rs4gc_move_suspended_roots(const rs4gc_stack *stack, rs4gc_mover move, void *context);

// ---- One frame or root at a time ----

// A managed frame, stopped at a safepoint. It is valid only during its visit.
typedef struct {
  void *stack_pointer; // at the call, or where a linked frame is; an older function has a higher one
  void *return_address; // null for a linked frame
  uint64_t id;                 // the statepoint's, or 0
  const void *layout, *origin; // private
} rs4gc_frame;

// Returns 0 to go on to the next frame, and anything else to stop.
typedef int (*rs4gc_frame_visitor)(const rs4gc_frame *frame, void *context);

// Visits the managed frames of a suspended stack, or with null those of the caller's, youngest first.
// Stopping early is no error.
int rs4gc_visit_frames(const rs4gc_stack *stack, rs4gc_frame_visitor visit, void *context);

// Updates the roots of one frame, derived pointers included.
int rs4gc_move_frame_roots(const rs4gc_frame *frame, rs4gc_mover move, void *context);

// The place of a GC pointer, which may be null.
typedef struct {
  void *slot;
  void *base_slot; // the same as slot, unless that holds a derived pointer
  size_t size;     // 8 or 4 bytes
} rs4gc_root;

typedef void (*rs4gc_root_visitor)(const rs4gc_root *root, void *context);

// Visits each slot of a frame once, derived pointers before bases. The addresses outlast the visit.
void rs4gc_visit_frame_roots(const rs4gc_frame *frame, rs4gc_root_visitor visit, void *context);

// Visits each slot that rs4gc_move_global_roots would update, under the same rules.
int rs4gc_visit_global_roots(rs4gc_root_visitor visit, void *context);

// ---- Linked frames ----

// Native code that catches an exception, or to which longjmp returns, must take the frames that are gone off the chain.
// It saves a mark before the try or setjmp, and restores it before it calls managed code or collects.
typedef struct {
  void *words[2];
} rs4gc_chain_mark;

rs4gc_chain_mark rs4gc_save_chain(void);
void rs4gc_restore_chain(rs4gc_chain_mark mark);

// The same, for rewritten code that has a stack map. It calls these if they are defined.
void rs4gc_save_chain_at(rs4gc_chain_mark *mark);
void rs4gc_restore_chain_at(const rs4gc_chain_mark *mark);

// Returns where the head of the calling thread's chain is. Code that was rewritten with --chain=call uses it.
void **rs4gc_chain_address(void);

// ---- JITs ----

// Adds the contents of a relocated section .llvm_stackmaps, rs4gc_stackmap or rs4gc_globals.
// They are not read again. Register the code's .eh_frame first.
int rs4gc_add_map(const void *section, size_t size);

// Removes what was added from that address. Its code must be on no stack that will be walked.
int rs4gc_remove_map(const void *section);

#ifdef __cplusplus
}
#endif

#endif
