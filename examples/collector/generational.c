// A generational collector for one thread. Of gc.h it has gc_alloc and gc_throw, and it reads GC_STATS and GC_MODE=stress.
//
// Objects are born in a small nursery. A minor collection moves those that live to the old space, and does
// not look at the rest of that. So compiled code must tell it of each old object in which it stores a pointer:
// features/write-barrier.ll has the barrier. A major collection moves everything to a new old space.
#include "gc.h"
#include "throw.h"

#include "../../runtime/rs4gc_roots.h"

#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { NURSERY_SIZE = 64 * 1024, ALIGNMENT = 16, FIELD = 8, POISON = 0xdb };

// Precedes each object. The barrier reads the last byte.
typedef struct Header {
  struct Header *link; // the copy, once the object has moved; in the remembered set, the next object
  _Alignas(FIELD) uint32_t size;
  uint16_t pointers;
  bool has_moved, is_watched; // an old object is watched until it is remembered
} Header;

typedef struct {
  char *start;
  size_t used, size;
} Space;

static Space nursery, old, condemned;
static Header *remembered;
static bool is_stressed;
static size_t minor_count, major_count, remembered_count;

static _Noreturn void fail(const char *complaint) {
  fprintf(stderr, "gc: %s\n", complaint);
  abort();
}

static void must(int error) {
  if (error)
    fail(rs4gc_error_text(error));
}

static Space new_space(size_t size) {
  Space space = {malloc(size), 0, size};
  if (!space.start)
    fail("out of memory");
  return space;
}

static bool is_in(Space space, const Header *header) { return (uintptr_t)header - (uintptr_t)space.start < space.used; }

static Header *take(Space *space, size_t size) {
  space->used += size;
  return (Header *)(space->start + space->used - size);
}

// The slow path of the barrier. It never collects.
void gc_remember(void *object) {
  Header *header = (Header *)object - 1;
  header->is_watched = false;
  header->link = remembered;
  remembered = header;
  remembered_count++;
}

static void *move(void *object, void *unused) {
  (void)unused;
  Header *header = (Header *)object - 1;
  if (!is_in(nursery, header) && !is_in(condemned, header))
    return object;
  if (!header->has_moved) {
    header->link = memcpy(take(&old, header->size), header, header->size);
    header->has_moved = true;
  }
  return header->link + 1;
}

static void move_fields(Header *header) {
  void **fields = (void **)(header + 1);
  for (size_t i = 0; i < header->pointers; i++)
    fields[i] = fields[i] ? move(fields[i], NULL) : NULL;
  header->is_watched = true;
}

static void collect(void) {
  bool is_major = old.size - old.used < nursery.used;
  if (is_major) {
    condemned = old;
    old = new_space(2 * (condemned.used + nursery.used));
    remembered = NULL;
  }
  size_t scanned = old.used;
  must(rs4gc_move_stack_roots(move, NULL));
  must(rs4gc_move_global_roots(move, NULL));
  for (; remembered; remembered = remembered->link)
    move_fields(remembered);
  for (; scanned < old.used; scanned += ((Header *)(old.start + scanned))->size)
    move_fields((Header *)(old.start + scanned));

  memset(nursery.start, POISON, nursery.used); // so that a missed barrier shows
  nursery.used = 0;
  free(condemned.start);
  condemned = (Space){0};
  ++*(is_major ? &major_count : &minor_count);
}

void *gc_alloc(uint64_t pointers, uint64_t bytes) {
  size_t size = (sizeof(Header) + pointers * FIELD + bytes + ALIGNMENT - 1) / ALIGNMENT * ALIGNMENT;
  if (pointers > NURSERY_SIZE || bytes > NURSERY_SIZE || size > NURSERY_SIZE)
    fail("an object is too large for the nursery");
  if (is_stressed || size > nursery.size - nursery.used)
    collect();
  Header *header = memset(take(&nursery, size), 0, size);
  header->size = (uint32_t)size;
  header->pointers = (uint16_t)pointers;
  return header + 1;
}

void gc_throw(void) {
  if (is_stressed)
    collect();
  throw_to_pad();
  fail("nothing caught a throw");
}

static void print_stats(void) {
  fprintf(stderr, "gc: %zu minor and %zu major collections, %zu objects remembered\n", minor_count, major_count, remembered_count);
}

static bool is_set(const char *name, const char *wanted) {
  const char *value = getenv(name);
  return value && strcmp(value, wanted) == 0;
}

__attribute__((constructor)) static void start(void) {
  nursery = new_space(NURSERY_SIZE);
  is_stressed = is_set("GC_MODE", "stress");
  if (is_set("GC_STATS", "1"))
    atexit(print_stats);
}
