// Turns the pairs of a record into a set in which each slot stands once. Pairs share
// slots, a base need not have a pair of its own, and a vector is one location.
#include "rs4gc_internal.h"

enum { WIDE = 8, NARROW = 4 };

static void push(Reader *in, Root root) {
  if (in->pending_count == in->pending_capacity) {
    size_t capacity = in->pending_capacity ? 2 * in->pending_capacity : 64;
    Root *larger = rs4gc_reserve(in, &in->scratch, capacity * sizeof(Root));
    if (!larger)
      return;
    for (size_t i = 0; i < in->pending_count; i++)
      larger[i] = in->pending[i];
    in->pending = larger;
    in->pending_capacity = capacity;
  }
  in->pending[in->pending_count++] = root;
}

// A walk can update a root only in memory that it can find.
static bool is_supported(Reader *in, Location l) {
  bool in_frame = l.kind == INDIRECT && (l.reg == STACK_POINTER || l.reg == FRAME_POINTER || l.reg == BASE_POINTER);
  if (!in_frame || (l.size != NARROW && (l.size == 0 || l.size % WIDE != 0)))
    rs4gc_fail(in, RS4GC_UNSUPPORTED_ROOT);
  return check(in, l.size <= UINT16_MAX && l.value >= INT32_MIN && l.value <= INT32_MAX - (int64_t)l.size);
}

static Slot lane(Location l, uint64_t offset) {
  return (Slot){(int32_t)(l.value + (int64_t)offset), (uint16_t)l.reg, l.size == NARROW ? NARROW : WIDE};
}

// A constant or the address of an alloca leads to nothing that moves.
static bool is_fixed(Location l) { return l.kind == CONSTANT || l.kind == DIRECT; }

void rs4gc_add_pair(Reader *in, Location base, Location derived) {
  if (is_fixed(base) || !is_supported(in, base))
    return;
  if (is_fixed(derived))
    derived = base;
  if (derived.size != base.size)
    rs4gc_fail(in, RS4GC_UNSUPPORTED_ROOT);
  if (!is_supported(in, derived))
    return;
  for (uint64_t offset = 0; offset < base.size; offset += WIDE) {
    push(in, (Root){lane(base, offset), lane(base, offset)});
    if (derived.reg != base.reg || derived.value != base.value)
      push(in, (Root){lane(derived, offset), lane(base, offset)});
  }
}

void rs4gc_add_words(Reader *in, Location first, uint64_t mask) {
  for (Location word = first; mask && is_supported(in, first); mask &= mask - 1) {
    word.value = first.value + (int64_t)first.size * __builtin_ctzll(mask);
    rs4gc_add_pair(in, word, word);
  }
}

static uint64_t place(Slot slot) { return (uint64_t)slot.reg << 32 | (uint32_t)slot.offset; }

static bool is_derived(Root root) { return place(root.slot) != place(root.base); }

// Of the roots in one slot, the one that calls it a base comes first.
static uint64_t rank(Root root) { return place(root.slot) << 1 | is_derived(root); }

// Shell's sort, since qsort may call malloc.
static void sort(Root *roots, size_t count) {
  size_t gap = 1;
  while (gap < count / 3)
    gap = 3 * gap + 1;
  for (; gap > 0; gap /= 3) {
    for (size_t i = gap; i < count; i++) {
      Root root = roots[i];
      size_t to = i;
      for (; to >= gap && rank(roots[to - gap]) > rank(root); to -= gap)
        roots[to] = roots[to - gap];
      roots[to] = root;
    }
  }
}

const Roots *rs4gc_finish_roots(Reader *in) {
  static const Roots none;
  Root *pending = in->pending;
  size_t count = 0;
  sort(pending, in->pending_count);
  for (size_t i = 0; i < in->pending_count; i++) {
    if (count == 0 || place(pending[i].slot) != place(pending[count - 1].slot))
      pending[count++] = pending[i];
  }
  in->pending_count = 0;
  Roots *roots = count ? rs4gc_reserve(in, &in->map->arena, sizeof *roots + count * sizeof(Root)) : NULL;
  if (!roots)
    return &none;
  for (; roots->count < count; roots->count++) {
    roots->at[roots->count] = pending[roots->count];
    roots->derived += is_derived(pending[roots->count]);
  }
  return roots;
}
