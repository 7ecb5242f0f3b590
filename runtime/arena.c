#include "rs4gc_internal.h"

#include <sys/mman.h>

enum { FIRST_BLOCK = 4096, LARGEST_BLOCK = 1 << 20, ALIGNMENT = 8 };

typedef struct Block {
  struct Block *previous;
  size_t size;
} Block;

static bool grow(Arena *arena, size_t wanted) {
  size_t size = arena->last ? 2 * arena->last->size : FIRST_BLOCK;
  if (size > LARGEST_BLOCK)
    size = LARGEST_BLOCK;
  if (size < sizeof(Block) + wanted)
    size = sizeof(Block) + wanted;
  Block *block = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (block == MAP_FAILED)
    return false;
  *block = (Block){arena->last, size};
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

void rs4gc_release(Arena arena) {
  for (Block *block = arena.last, *previous; block; block = previous) {
    previous = block->previous;
    munmap(block, block->size);
  }
}
