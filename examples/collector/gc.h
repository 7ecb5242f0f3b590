// The collector's interface to compiled code. Each function but the last is a safepoint.
//
// Two environment variables steer it:
//   GC_MODE=normal  collect when the heap is full (the default)
//   GC_MODE=stress  move every object at every gc_alloc, gc_poll and gc_throw
//   GC_MODE=still   never move anything, for code that was not rewritten
//   GC_STATS=1      print counts to standard error at exit
#ifndef GC_H
#define GC_H

#include <stddef.h>
#include <stdint.h>

// Returns a zeroed object, aligned to 16 bytes: `pointers` words that each hold null or the start
// of an object, and then plain data. It has room for 8 * pointers + bytes bytes on every target.
void *gc_alloc(uint64_t pointers, uint64_t bytes);

// Non-zero while the collector wants compiled code to call gc_poll.
extern volatile int gc_requested;

// A word that has any of these bits set is a small integer, and stays as it is. A program that has such words defines this.
extern uint64_t gc_tag_mask;

// Stops for a collection, if one is requested.
void gc_poll(void);

// Unwinds to the nearest landing pad, which catches by not resuming.
// Functions with pads name __gcc_personality_v0 as their personality.
_Noreturn void gc_throw(void);

// Runs body(0) to body(count - 1) on a thread each, and waits for them. A thread
// that neither allocates nor polls holds up every collection. WebAssembly lacks this.
void gc_run_threads(uint64_t count, void (*body)(uint64_t index));

// A generator is a function that runs on a stack of its own, and hands out objects. It needs glibc.
typedef struct gc_generator gc_generator;
gc_generator *gc_new_generator(void (*body)(uint64_t argument), uint64_t argument);
// Runs a generator until it yields an object. Once its body returns, this frees it and returns null.
void *gc_next(gc_generator *generator);
// A generator's body calls this, at any depth, with an object that is not null.
void gc_yield(void *object);

// Returns the number by which the command line scales a program's work, or 1.
uint64_t gc_size_argument(int argc, char **argv);

#endif
