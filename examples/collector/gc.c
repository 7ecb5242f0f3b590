// A copying collector (Cheney's algorithm) that is built to expose mistakes.
//
// Each collection copies what the roots reach into newly mapped memory. The
// old memory becomes inaccessible and is not used again for long, so a stale pointer
// faults. A base that is not the start of an object aborts the program.
//
// The runtime library finds the roots. The thread that needs a collection waits until
// the others have suspended their stacks, and then moves the roots of them all.
#include "gc.h"
#include "platform.h"
#include "throw.h"

#include "../../runtime/rs4gc_roots.h"

#include <stdarg.h>
#include <stdbool.h>
#include <stdio.h>
#ifndef __wasm__
#include <signal.h>
#include <unistd.h>
#endif
#ifdef __GLIBC__
#include <ucontext.h>
#endif

enum {
  GRANULE = 16,          // the alignment of objects
  FIELD = 8,             // the room for a pointer, with any padding after it
  MAX_GAP = 7,           // granules left between objects under stress
  HEADROOM = 256 * 1024, // the least that is allocated between normal collections
  MAX_SIZE = 500000,
  FIBER_STACK = 8 << 20, // as large as a thread's
#ifdef _WIN32
  SPOILED_SPACES = 1 << 14, // Wine allows only so many reservations
#else
  SPOILED_SPACES = sizeof(void *) == 8 ? 1 << 20 : 64, // how many keep their addresses
#endif
};

// Precedes each object.
typedef struct {
  _Alignas(GRANULE) char *copy; // the new address, once the object has moved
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

// The stack of a thread that waits, or of a fiber that has switched away.
typedef struct Suspended {
  rs4gc_stack stack;
  struct Suspended *next;
} Suspended;

// The lock guards all of the collector's state.
static struct {
  bool is_stopping;
  size_t running; // the threads that do not wait
  Suspended *suspended;
} world = {false, 1, NULL};

volatile int gc_requested;
__attribute__((weak)) uint64_t gc_tag_mask;

#ifndef _WIN32 // whose gcc checks for another printf than it links
__attribute__((format(printf, 1, 2)))
#endif
static _Noreturn void fail(const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  fputs("gc: ", stderr);
  vfprintf(stderr, format, arguments);
  fputc('\n', stderr);
  va_end(arguments);
  abort();
}

static Header *header(char *object) { return (Header *)object - 1; }

static char *map(size_t size) {
  char *memory = new_pages(size);
  if (!memory)
    fail("out of memory");
  return memory;
}

static Space new_space(size_t size) {
  size += GRANULE; // never empty
  bool *is_object = calloc(size / GRANULE, sizeof(bool));
  if (!is_object)
    fail("out of memory");
  return (Space){map(size), 0, size, size, is_object};
}

// Keeps the addresses for as long as it can, so that nothing else gets them.
static void retire(Space space) {
  static struct {
    char *start;
    size_t size;
  } spoiled[SPOILED_SPACES];
  size_t oldest = stats.collections % SPOILED_SPACES;
  if (spoiled[oldest].start)
    free_pages(spoiled[oldest].start, spoiled[oldest].size);
  spoiled[oldest].start = space.start;
  spoiled[oldest].size = space.mapped;
  spoil_pages(space.start, space.mapped);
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
  return (size_t)(state >> 24) % (MAX_GAP + 1) * GRANULE;
}

// Returns the new address of an object, copying it on first sight.
static void *move(void *object, void *unused) {
  (void)unused;
  if (!object || (uintptr_t)object & gc_tag_mask)
    return object;
  uintptr_t offset = (uintptr_t)object - (uintptr_t)old.start;
  if (offset >= old.used || offset % GRANULE != 0 || !old.is_object[offset / GRANULE])
    fail("base %p is not the start of an object", object);
  Header *h = header(object);
  if (!h->copy) {
    if (mode == STRESS)
      heap.used += random_gap();
    h->copy = memcpy(place(h->pointers, h->size), object, h->size);
    stats.moved++;
  }
  return h->copy;
}

static void must(int error) {
  if (error)
    fail("%s", rs4gc_error_text(error));
}

static void enlist(Suspended *suspended) {
  suspended->next = world.suspended;
  world.suspended = suspended;
}

static void delist(const Suspended *suspended) {
  Suspended **link = &world.suspended;
  while (*link != suspended)
    link = &(*link)->next;
  *link = suspended->next;
}

// Lets other threads collect until none does, and a count is 0. The lock is held.
static void wait_for(const size_t *count) {
  Suspended self;
  rs4gc_suspend(&self.stack);
  enlist(&self);
  world.running--;
  announce_change();
  while (world.is_stopping || *count > 0)
    await_change();
  world.running++;
  delist(&self);
  must(rs4gc_resume(&self.stack));
}

static void set_stopping(bool is_stopping) {
  world.is_stopping = is_stopping;
  gc_requested = is_stopping || mode == STRESS;
  announce_change();
}

static void enter_safepoint(void) {
  lock();
  if (world.is_stopping)
    wait_for(&(size_t){0});
}

static void leave_safepoint(void) { unlock(); }

// Moves every live object, and leaves room for `wanted` more bytes. The lock is held.
static void collect(size_t wanted) {
  set_stopping(true);
  while (world.running > 1)
    await_change();
  old = heap;
  size_t headroom = mode == STRESS ? 0 : HEADROOM;
  size_t growth = mode == STRESS ? 1 + MAX_GAP : 2;
  heap = new_space(growth * old.used + wanted + headroom);

  must(rs4gc_move_global_roots(move, NULL));
  must(rs4gc_move_stack_roots(move, NULL));
  for (const Suspended *other = world.suspended; other; other = other->next)
    must(rs4gc_move_suspended_roots(&other->stack, move, NULL));
  for (size_t scan = 0; scan < heap.used; scan += GRANULE) {
    if (!heap.is_object[scan / GRANULE])
      continue;
    char *object = heap.start + scan;
    char **fields = (char **)object;
    for (size_t i = 0; i < header(object)->pointers; i++)
      fields[i] = move(fields[i], NULL);
  }

  if (mode == NORMAL)
    heap.limit = 2 * heap.used + wanted + headroom;
  retire(old);
  stats.collections++;
  set_stopping(false);
}

void *gc_alloc(uint64_t pointers, uint64_t bytes) {
  if (pointers > INT32_MAX / 2 / FIELD || bytes > INT32_MAX / 2)
    fail("an object of %llu pointers and %llu bytes is too large", (unsigned long long)pointers, (unsigned long long)bytes);
  size_t size = (pointers * FIELD + bytes + GRANULE - 1) / GRANULE * GRANULE;
  if (size == 0)
    size = GRANULE; // so that it has an address of its own
  size_t wanted = sizeof(Header) + size;
  enter_safepoint();
  bool full = heap.used + wanted > heap.limit;
  if (full && mode == STILL) {
    free(heap.is_object);
    heap = new_space(wanted + HEADROOM);
  } else if (full || mode == STRESS) {
    collect(wanted);
  }
  char *object = place(pointers, size);
  leave_safepoint();
  return object;
}

// Returns how many objects moved in the collection that it led, if it led one.
static size_t collect_if_stressed(void) {
  size_t before = stats.moved;
  if (mode == STRESS)
    collect(0);
  return stats.moved - before;
}

void gc_poll(void) {
  enter_safepoint();
  stats.moved_at_polls += collect_if_stressed();
  leave_safepoint();
}

#ifndef __wasm__

typedef struct {
  pthread_t thread;
  void (*body)(uint64_t);
  size_t index, *unfinished;
} Task;

static void *run_task(void *argument) {
  Task *task = argument;
  task->body(task->index);
  enter_safepoint();
  world.running--;
  --*task->unfinished;
  announce_change();
  leave_safepoint();
  return NULL;
}

void gc_run_threads(uint64_t count, void (*body)(uint64_t index)) {
  Task *tasks = calloc(count + 1, sizeof *tasks);
  if (!tasks)
    fail("out of memory");
  size_t unfinished = count;
  enter_safepoint();
  world.running += count;
  for (size_t i = 0; i < count; i++) {
    tasks[i] = (Task){.body = body, .index = i, .unfinished = &unfinished};
    if (pthread_create(&tasks[i].thread, NULL, run_task, &tasks[i]) != 0)
      fail("cannot start a thread");
  }
  wait_for(&unfinished);
  leave_safepoint();
  for (size_t i = 0; i < count; i++)
    pthread_join(tasks[i].thread, NULL);
  free(tasks);
}

#endif

#ifdef __GLIBC__

struct gc_generator {
  ucontext_t own, consumer;
  void *stack;
  void (*body)(uint64_t);
  uint64_t argument;
  void *yielded; // no root, since nothing collects between gc_yield and the return of gc_next
};

static _Thread_local gc_generator *current;

// This thread counts as running throughout, so no collection sees the switch half done.
static void switch_stacks(ucontext_t *from, const ucontext_t *to) {
  Suspended self;
  rs4gc_suspend(&self.stack);
  lock();
  enlist(&self);
  unlock();
  swapcontext(from, to);
  lock();
  delist(&self);
  unlock();
  must(rs4gc_resume(&self.stack));
}

static void run_generator(void) {
  current->body(current->argument);
  current->yielded = NULL;
}

gc_generator *gc_new_generator(void (*body)(uint64_t argument), uint64_t argument) {
  gc_generator *generator = calloc(1, sizeof *generator);
  if (!generator || getcontext(&generator->own) != 0)
    fail("cannot start a generator");
  generator->body = body;
  generator->argument = argument;
  generator->stack = map(FIBER_STACK);
  generator->own.uc_stack = (stack_t){.ss_sp = generator->stack, .ss_size = FIBER_STACK};
  generator->own.uc_link = &generator->consumer;
  makecontext(&generator->own, run_generator, 0);
  return generator;
}

void *gc_next(gc_generator *generator) {
  gc_generator *outer = current;
  current = generator;
  switch_stacks(&generator->consumer, &generator->own);
  current = outer;
  void *object = generator->yielded;
  if (!object) {
    free_pages(generator->stack, FIBER_STACK);
    free(generator);
  }
  return object;
}

void gc_yield(void *object) {
  current->yielded = object;
  switch_stacks(&current->own, &current->consumer);
}

#endif

uint64_t gc_size_argument(int argc, char **argv) {
  if (argc < 2)
    return 1;
  char *end;
  long size = strtol(argv[1], &end, 10);
  if (*end || size < 1 || size > MAX_SIZE) {
    fprintf(stderr, "usage: %s [SIZE], from 1 to %d\n", argv[0], MAX_SIZE);
    exit(2);
  }
  return (size_t)size;
}

#ifdef __wasm__

static void explain_faults(void) {}

#else

static void on_fault(int number) {
  static const char message[] = "gc: memory fault, most likely through a stale pointer\n";
  (void)!write(STDERR_FILENO, message, sizeof message - 1);
  signal(number, SIG_DFL); // the access runs again, and ends the program
}

static void explain_faults(void) { signal(SIGSEGV, on_fault); }

#endif

void gc_throw(void) {
  enter_safepoint();
  collect_if_stressed();
  leave_safepoint();
  throw_to_pad();
  fail("nothing caught a throw");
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
    fail("GC_MODE is '%s'; use normal, stress or still", name);

  gc_requested = mode == STRESS;
  heap = new_space(HEADROOM);
  if (mode != STILL) {
    must(rs4gc_load_maps());
    explain_faults();
  }
  const char *show = getenv("GC_STATS");
  if (show && strcmp(show, "1") == 0)
    atexit(print_stats);
}
