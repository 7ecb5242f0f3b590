// A copying collector (Cheney's algorithm) that is built to expose mistakes.
//
// Each collection copies what the stack reaches into newly mapped memory. The
// old memory becomes inaccessible and is never used again, so a stale pointer
// faults. A base that is not the start of an object aborts the program.
#include "gc.h"
#include "stackmap.h"

#include <signal.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>
#include <unwind.h>

enum {
  GRANULE = 16,          // the alignment of objects
  MAX_GAP = 7,           // granules left between objects under stress
  HEADROOM = 256 * 1024, // the least that is allocated between normal collections
};

// Precedes each object.
typedef struct {
  char *copy; // the new address, once the object has moved
  uint32_t pointers, size;
} Header;

typedef struct {
  char *start;
  size_t used, limit, mapped;
  bool *is_object; // for each granule, whether an object starts there
} Space;

static enum { NORMAL, STRESS, STILL } mode;
static Space heap, old;
static struct {
  size_t collections, moved, moved_at_polls;
} stats;

int gc_requested;

static Header *header(char *object) { return (Header *)object - 1; }

static char *map(void *address, size_t size, int protection, int flags) {
  char *memory = mmap(address, size, protection, flags | MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
  if (memory == MAP_FAILED)
    gc_fail("out of memory");
  return memory;
}

static Space new_space(size_t size) {
  size += GRANULE; // never empty
  bool *is_object = calloc(size / GRANULE, sizeof(bool));
  if (!is_object)
    gc_fail("out of memory");
  return (Space){map(NULL, size, PROT_READ | PROT_WRITE, 0), 0, size, size, is_object};
}

// Gives back the memory but keeps the addresses, so that nothing else gets them.
static void retire(Space space) {
  map(space.start, space.mapped, PROT_NONE, MAP_FIXED);
  free(space.is_object);
}

static char *place(size_t pointers, size_t size) {
  char *object = heap.start + heap.used + sizeof(Header);
  *header(object) = (Header){NULL, pointers, size};
  heap.is_object[(object - heap.start) / GRANULE] = true;
  heap.used += sizeof(Header) + size;
  return object;
}

// Without gaps, neighbours would move by the same distance, and one would pass
// for the other's base.
static size_t random_gap(void) {
  static uint32_t state;
  state = state * 1664525 + 1013904223;
  return (state >> 24) % (MAX_GAP + 1) * GRANULE;
}

// Returns the new address of an object, copying it on first sight.
static char *move(char *object) {
  if (!object)
    return NULL;
  uintptr_t offset = (uintptr_t)object - (uintptr_t)old.start;
  if (offset >= old.used || offset % GRANULE != 0 || !old.is_object[offset / GRANULE])
    gc_fail("base %p is not the start of an object", (void *)object);
  Header *h = header(object);
  if (!h->copy) {
    if (mode == STRESS)
      heap.used += random_gap();
    h->copy = memcpy(place(h->pointers, h->size), object, h->size);
    stats.moved++;
  }
  return h->copy;
}

// Moves every live object, and leaves room for `wanted` more bytes.
static void collect(size_t wanted) {
  old = heap;
  size_t headroom = mode == STRESS ? 0 : HEADROOM;
  size_t growth = mode == STRESS ? 1 + MAX_GAP : 2;
  heap = new_space(growth * old.used + wanted + headroom);

  stackmap_relocate(move);
  for (size_t scan = 0; scan < heap.used; scan += GRANULE) {
    if (!heap.is_object[scan / GRANULE])
      continue;
    char *object = heap.start + scan;
    char **fields = (char **)object;
    for (size_t i = 0; i < header(object)->pointers; i++)
      fields[i] = move(fields[i]);
  }

  if (mode == NORMAL)
    heap.limit = 2 * heap.used + wanted + headroom;
  retire(old);
  stats.collections++;
}

void *gc_alloc(size_t pointers, size_t bytes) {
  if (pointers > INT32_MAX / sizeof(char *) || bytes > INT32_MAX - GRANULE)
    gc_fail("an object of %zu pointers and %zu bytes is too large", pointers, bytes);
  size_t size = (pointers * sizeof(char *) + bytes + GRANULE - 1) / GRANULE * GRANULE;
  if (size == 0)
    size = GRANULE; // so that it has an address of its own
  size_t wanted = sizeof(Header) + size;
  bool full = heap.used + wanted > heap.limit;
  if (full && mode == STILL) {
    free(heap.is_object);
    heap = new_space(wanted + HEADROOM);
  } else if (full || gc_requested) {
    collect(wanted);
  }
  return place(pointers, size);
}

void gc_poll(void) {
  if (!gc_requested)
    return;
  size_t before = stats.moved;
  collect(0);
  stats.moved_at_polls += stats.moved - before;
}

static _Unwind_Reason_Code keep_unwinding(int version, _Unwind_Action actions, _Unwind_Exception_Class class,
                                          struct _Unwind_Exception *exception, struct _Unwind_Context *frame,
                                          void *argument) {
  (void)version, (void)actions, (void)class, (void)exception, (void)frame, (void)argument;
  return _URC_NO_REASON;
}

void gc_throw(void) {
  static struct _Unwind_Exception exception;
  if (gc_requested)
    collect(0);
  // A forced unwind enters cleanup pads, and needs no C++ runtime.
  _Unwind_ForcedUnwind(&exception, keep_unwinding, NULL);
  gc_fail("nothing caught a throw");
}

static void on_fault(int number) {
  static const char message[] = "gc: memory fault, most likely through a stale pointer\n";
  (void)!write(STDERR_FILENO, message, sizeof message - 1);
  signal(number, SIG_DFL); // the access runs again, and ends the program
}

static void print_stats(void) {
  fprintf(stderr, "gc: %zu collections, %zu objects moved, %zu of them at polls\n",
          stats.collections, stats.moved, stats.moved_at_polls);
}

__attribute__((constructor)) static void start(void) {
  const char *name = getenv("GC_MODE");
  if (!name || !*name || strcmp(name, "normal") == 0)
    mode = NORMAL;
  else if (strcmp(name, "stress") == 0)
    mode = STRESS;
  else if (strcmp(name, "still") == 0)
    mode = STILL;
  else
    gc_fail("GC_MODE is '%s'; use normal, stress or still", name);

  gc_requested = mode == STRESS;
  heap = new_space(HEADROOM);
  if (mode != STILL) {
    stackmap_load();
    signal(SIGSEGV, on_fault);
  }
  const char *show = getenv("GC_STATS");
  if (show && strcmp(show, "1") == 0)
    atexit(print_stats);
}
