// Reads version 1 of the packed stack map: see docs/packed-map.md.
#include "rs4gc_internal.h"

#include <stdlib.h>

enum { VERSION = 1, TABLE = 'T', CODE = 'C' };
enum { KIND_MASK = 3, SIZED_BIT = 4, REGISTER_SHIFT = 3, USUAL_SIZE = 8 };

typedef struct {
  uintptr_t address;
  uint64_t set_count;
  const Roots **sets; // set 1 first
} Table;

typedef struct {
  Table *at; // by address
  size_t count;
} Tables;

static uint64_t read_unsigned(Reader *in) {
  uint64_t value = 0;
  for (int shift = 0; check(in, shift < 64); shift += 7) {
    uint64_t byte = read_field(in, 1);
    value |= (byte & 0x7f) << shift;
    if (byte < 0x80)
      return value;
  }
  return 0;
}

// Reads how many things follow, each of which takes a byte at least.
static uint64_t read_count(Reader *in) {
  uint64_t count = read_unsigned(in);
  return check(in, count <= (size_t)(in->end - in->at)) ? count : 0;
}

static uintptr_t read_reference(Reader *in) {
  uintptr_t field = (uintptr_t)in->at;
  return field + (uintptr_t)(int32_t)read_field(in, 4);
}

static Location read_location(Reader *in) {
  uint64_t head = read_unsigned(in);
  uint64_t size = head & SIZED_BIT ? read_unsigned(in) : USUAL_SIZE;
  uint64_t zigzag = read_unsigned(in);
  return (Location){REGISTER + (head & KIND_MASK), size, head >> REGISTER_SHIFT, (int64_t)(zigzag >> 1 ^ -(zigzag & 1))};
}

static void read_span(Reader *in) {
  Location first = read_location(in);
  uint64_t following = read_unsigned(in);
  rs4gc_add_words(in, first, 1);
  if (in->error)
    return;
  first.value += (int64_t)first.size;
  rs4gc_add_words(in, first, following);
}

static const Roots *read_set(Reader *in) {
  uint64_t head = read_unsigned(in);
  for (uint64_t spans = head >> 1; spans > 0 && !in->error; spans--)
    read_span(in);
  if (head & 1) {
    uint64_t paired = read_count(in);
    for (check(in, paired % 2 == 0); paired > 0 && !in->error; paired -= 2) {
      Location base = read_location(in);
      rs4gc_add_pair(in, base, read_location(in));
    }
    uint64_t allocas = read_count(in);
    if (allocas > 0)
      rs4gc_fail(in, RS4GC_UNSUPPORTED_ROOT);
  }
  return rs4gc_finish_roots(in);
}

// Ids and details are not needed to find roots, and are passed over.
static void read_table(Reader *in, Tables *tables, uintptr_t address) {
  read_unsigned(in);
  Table table = {address, read_count(in), NULL};
  table.sets = (const Roots **)rs4gc_reserve(in, &in->scratch, table.set_count * sizeof(const Roots *));
  for (uint64_t i = 0; i < table.set_count && !in->error; i++)
    table.sets[i] = read_set(in);
  tables->at[tables->count++] = table;
}

static void count_table(Reader *in, Tables *tables, uintptr_t address) {
  (void)in, (void)address;
  tables->count++;
}

static int by_address(const void *key, const void *table) {
  uintptr_t wanted = *(const uintptr_t *)key, address = ((const Table *)table)->address;
  return (wanted > address) - (wanted < address);
}

static void read_code(Reader *in, Tables *tables, uintptr_t address) {
  address = read_reference(in);
  const Table *table = bsearch(&address, tables->at, tables->count, sizeof *table, by_address);
  if (!table) {
    rs4gc_fail(in, RS4GC_DAMAGED_MAP);
    return;
  }
  for (address = read_reference(in); in->at < in->end && !in->error;) {
    address += read_unsigned(in);
    uintptr_t function = address;
    read_unsigned(in); // the frame's size
    for (uint64_t records = read_count(in); records > 0 && !in->error; records--) {
      address += read_unsigned(in);
      uint64_t head = read_unsigned(in), set = head >> 1;
      if (head & 1) {
        read_unsigned(in);
        read_unsigned(in);
      }
      if (check(in, set <= table->set_count) && set > 0)
        rs4gc_add_site(in, function, address, table->sets[set - 1]);
    }
  }
}

// Has the body of each chunk of one kind read, as if it were all of the section.
static void each_chunk(Reader *in, uint64_t wanted, void (*read)(Reader *, Tables *, uintptr_t), Tables *tables) {
  const uint8_t *end = in->end;
  for (in->at = in->start; in->at < end && !in->error; in->at = in->end, in->end = end) {
    uintptr_t address = (uintptr_t)in->at;
    if (read_field(in, 1) != VERSION)
      rs4gc_fail(in, RS4GC_UNKNOWN_VERSION);
    uint64_t kind = read_field(in, 1);
    uint64_t size = read_count(in);
    in->end = in->at + size;
    if (check(in, kind == TABLE || kind == CODE) && kind == wanted)
      read(in, tables, address);
  }
}

void rs4gc_read_packed_map(Reader *in) {
  // The linker may put code before its table.
  Tables tables = {0};
  each_chunk(in, TABLE, count_table, &tables);
  tables = (Tables){rs4gc_reserve(in, &in->scratch, tables.count * sizeof(Table)), 0};
  each_chunk(in, TABLE, read_table, &tables);
  each_chunk(in, CODE, read_code, &tables);
}
