#include "rs4gc_core.h"

enum { FIRST_BLOCK = 4096, LARGEST_BLOCK = 1 << 20, ALIGNMENT = 8, FIRST_CAPACITY = 8 };

typedef struct Block {
  struct Block *previous, *next_retired;
  _Alignas(ALIGNMENT) size_t size;
} Block;

static atomic_size_t readers;
static _Atomic(Block *) retired; // the last block of each arena

static bool grow(Arena *arena, size_t wanted) {
  size_t size = arena->last ? 2 * arena->last->size : FIRST_BLOCK;
  if (size > LARGEST_BLOCK)
    size = LARGEST_BLOCK;
  if (size < sizeof(Block) + wanted)
    size = sizeof(Block) + wanted;
  Block *block = rs4gc_map_pages(size, wanted < FIRST_BLOCK);
  if (!block)
    return false;
  *block = (Block){arena->last, NULL, size};
  *arena = (Arena){block, sizeof(Block)};
  return true;
}

void *rs4gc_allocate(Arena *arena, size_t size) {
  size = (size + ALIGNMENT - 1) / ALIGNMENT * ALIGNMENT;
  bool has_room = arena->last && size <= arena->last->size - arena->used;
  if (!has_room && !grow(arena, size))
    return NULL;
  arena->used += size;
  return (char *)arena->last + arena->used - size;
}

void *rs4gc_allocate_owner(size_t size) {
  Arena arena = {0};
  Arena *owner = rs4gc_allocate(&arena, size);
  if (owner)
    *owner = arena;
  return owner;
}

bool rs4gc_enlarge(Arena *arena, Vector *vector, size_t size) {
  size_t capacity = vector->capacity ? 2 * vector->capacity : FIRST_CAPACITY;
  void *larger = rs4gc_allocate(arena, capacity * size);
  if (!larger)
    return false;
  if (vector->count > 0)
    memcpy(larger, vector->at, vector->count * size);
  *vector = (Vector){larger, vector->count, capacity};
  return true;
}

void rs4gc_release(Arena arena) {
  for (Block *block = arena.last, *previous; block; block = previous) {
    previous = block->previous;
    rs4gc_unmap_pages(block, block->size);
  }
}

void rs4gc_retire(Arena arena) {
  Block *first = retired;
  do
    arena.last->next_retired = first;
  while (!atomic_compare_exchange_weak(&retired, &first, arena.last));
}

void rs4gc_begin_reading(void) { readers++; }

// A reader that never ends, as in the child of a fork, costs memory and holds up nobody.
void rs4gc_end_reading(void) {
  if (--readers > 0 || !retired)
    return;
  Block *block = atomic_exchange(&retired, NULL);
  // A reader that has begun since may have seen what was retired since.
  bool is_unread = readers == 0;
  for (Block *next; block; block = next) {
    next = block->next_retired;
    (is_unread ? rs4gc_release : rs4gc_retire)((Arena){block, 0});
  }
}
