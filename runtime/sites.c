// Builds the sites of a map. The pairs of a record become a set in which each slot stands once:
// pairs share slots, a base need not have a pair of its own, and a vector is one location.
#include "rs4gc_maps.h"

#if READS_MAPS

enum { WIDE = 8, NARROW = 4 };

void *rs4gc_reserve(Reader *reader, Arena *arena, size_t size) {
  void *memory = reader->in.error ? NULL : rs4gc_allocate(arena, size);
  if (!memory)
    fail(&reader->in, RS4GC_NO_MEMORY);
  return memory;
}

static void push_pair(Reader *reader, Slot slot, Slot base) {
  if (!append(&reader->scratch, &reader->pairs, &(Pair){slot, base}, sizeof(Pair)))
    fail(&reader->in, RS4GC_NO_MEMORY);
}

static void push_span(Reader *reader, Span span) {
  if (!append(&reader->scratch, &reader->spans, &span, sizeof span))
    fail(&reader->in, RS4GC_NO_MEMORY);
}

// A walk can update a root only in memory that it can find.
static inline bool is_supported(Input *in, Location l) {
  bool in_frame = l.kind == INDIRECT && (l.reg == STACK_POINTER || l.reg == FRAME_POINTER || l.reg == BASE_POINTER);
  if (!in_frame || (l.size != NARROW && (l.size == 0 || l.size % WIDE != 0)))
    fail(in, RS4GC_UNSUPPORTED_ROOT);
  return check(in, l.size <= UINT16_MAX && l.value >= INT32_MIN && l.value <= INT32_MAX - (int64_t)l.size);
}

static Slot lane(Location l, uint64_t offset) {
  return (Slot){(int32_t)(l.value + (int64_t)offset), (uint16_t)l.reg, l.size == NARROW ? NARROW : WIDE};
}

// A constant or the address of an alloca leads to nothing that moves.
static bool is_fixed(Location l) { return l.kind == CONSTANT || l.kind == DIRECT; }

void rs4gc_add_pair(Reader *reader, Location base, Location derived) {
  if (is_fixed(base) || !is_supported(&reader->in, base))
    return;
  if (is_fixed(derived))
    derived = base;
  if (derived.size != base.size)
    fail(&reader->in, RS4GC_UNSUPPORTED_ROOT);
  if (!is_supported(&reader->in, derived))
    return;
  for (uint64_t offset = 0; offset < base.size; offset += WIDE) {
    push_pair(reader, lane(base, offset), lane(base, offset));
    if (derived.reg != base.reg || derived.value != base.value)
      push_pair(reader, lane(derived, offset), lane(base, offset));
  }
}

// The formats promise that a repeated word is in the set once, so it needs no sorting, and stays one span.
static void add_repeated(Reader *reader, Location word, Repeats repeats) {
  Input *in = &reader->in;
  if (is_supported(in, word) && check(in, word.size <= WIDE && repeats.count <= INT32_MAX && repeats.stride <= INT32_MAX) &&
      check(in, word.value + (int64_t)((repeats.count - 1) * repeats.stride + word.size) <= INT32_MAX))
    push_span(reader, (Span){lane(word, 0), (uint32_t)repeats.count, (uint32_t)repeats.stride});
}

void rs4gc_add_words(Reader *reader, Location first, uint64_t mask, Repeats repeats) {
  check(&reader->in, repeats.count > 0);
  for (Location word = first; mask && is_supported(&reader->in, first); mask &= mask - 1) {
    word.value = first.value + (int64_t)first.size * __builtin_ctzll(mask);
    if (repeats.count == 1)
      rs4gc_add_pair(reader, word, word);
    else
      add_repeated(reader, word, repeats);
  }
}

static uint64_t place(Slot slot) { return (uint64_t)slot.reg << 32 | (uint32_t)slot.offset; }

static bool is_derived(const Pair *pair) { return place(pair->slot) != place(pair->base); }

// Of the pairs in one slot, the one that calls it a base comes first.
static uint64_t rank(const void *pair) { return place(((const Pair *)pair)->slot) << 1 | is_derived(pair); }

// Adds a slot to a span if it is the next in line.
static bool extend(Span *span, Slot slot) {
  int64_t distance = (int64_t)slot.offset - span->first.offset;
  if (span->count == 0 || slot.reg != span->first.reg || slot.size != span->first.size || distance <= 0)
    return false;
  if (span->count == 1)
    span->stride = (uint32_t)distance;
  bool is_next = distance == (int64_t)span->count * span->stride;
  span->count += is_next;
  return is_next;
}

// Turns the bases into spans, and leaves only the derived pointers as pairs.
static void gather_spans(Reader *reader) {
  sort(reader->pairs, sizeof(Pair), &(Pair){0}, rank);
  Pair *pairs = reader->pairs.at;
  size_t derived = 0;
  Span span = {0};
  uint64_t previous = UINT64_MAX;
  for (size_t i = 0; i < reader->pairs.count; i++) {
    Pair pair = pairs[i];
    if (place(pair.slot) == previous)
      continue;
    previous = place(pair.slot);
    if (is_derived(&pair)) {
      pairs[derived++] = pair;
    } else if (!extend(&span, pair.slot)) {
      if (span.count > 0)
        push_span(reader, span);
      span = (Span){pair.slot, 1, 0};
    }
  }
  if (span.count > 0)
    push_span(reader, span);
  reader->pairs.count = derived;
}

const Roots *rs4gc_finish_roots(Reader *reader) {
  static const Roots none;
  gather_spans(reader);
  size_t spans = reader->spans.count, derived = reader->pairs.count;
  reader->spans.count = reader->pairs.count = 0;
  Roots *roots = spans ? rs4gc_reserve(reader, &reader->map->arena, sizeof *roots + spans * sizeof(Span) + derived * sizeof(Pair)) : NULL;
  if (!roots)
    return &none;
  roots->span_count = (uint32_t)spans;
  roots->derived_count = (uint32_t)derived;
  memcpy(roots->spans, reader->spans.at, spans * sizeof(Span));
  if (derived > 0)
    roots->derived = memcpy(roots->spans + spans, reader->pairs.at, derived * sizeof(Pair));
  return roots;
}

bool rs4gc_same_roots(const Roots *a, const Roots *b) {
  return a == b || (a->span_count == b->span_count && a->derived_count == b->derived_count &&
                    memcmp(a->spans, b->spans, a->span_count * sizeof(Span)) == 0 &&
                    (a->derived_count == 0 || memcmp(a->derived, b->derived, a->derived_count * sizeof(Pair)) == 0));
}

static bool is_address(Input *in, uintptr_t address) { return check(in, address < SECTION_TAG); }

void rs4gc_start_function(Reader *reader, uintptr_t address, uint64_t most_sites) {
  Input *in = &reader->in;
  if (!is_address(in, address) || !check(in, most_sites <= (size_t)(in->end - in->at)))
    return;
  reader->function = rs4gc_reserve(reader, &reader->map->arena, sizeof(Function) + most_sites * sizeof(Site));
  if (reader->function)
    reader->function->start = (Site){.key = address | FUNCTION_TAG, .function = address};
}

void rs4gc_add_site(Reader *reader, uintptr_t return_address, uint64_t id, const Roots *roots) {
  if (!is_address(&reader->in, return_address))
    return;
  Function *function = reader->function;
  Map *map = reader->map;
  if (function->count > 0)
    check(&reader->in, return_address >= function->sites[function->count - 1].key);
  else if (!append(&map->arena, &map->functions, (const void *)&function, sizeof(Function *)))
    fail(&reader->in, RS4GC_NO_MEMORY);
  function->sites[function->count++] = (Site){.key = return_address, .roots = roots, .id = id, .function = function->start.function};
  map->site_count++;
}

#endif
