// The collector's interface to compiled code. Each function is a safepoint.
//
// Two environment variables steer it:
//   GC_MODE=normal  collect when the heap is full (the default)
//   GC_MODE=stress  move every object at every call of the functions below
//   GC_MODE=still   never move anything, for code that was not rewritten
//   GC_STATS=1      print counts to standard error at exit
#ifndef GC_H
#define GC_H

#include <stddef.h>

// Returns a zeroed object, aligned to 16 bytes: `pointers` words that each hold
// null or the start of an object, and then `bytes` bytes of plain data.
void *gc_alloc(size_t pointers, size_t bytes);

// Non-zero while the collector wants compiled code to call gc_poll.
extern int gc_requested;

// Collects, if a collection is requested.
void gc_poll(void);

// Unwinds to the nearest landing pad, which catches by not resuming.
// Functions with pads name __gcc_personality_v0 as their personality.
_Noreturn void gc_throw(void);

#endif
