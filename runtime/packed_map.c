// Reads versions 1 and 2 of the packed stack map: see docs/packed-map.md.
#include "rs4gc_maps.h"

#if READS_MAPS

enum { TABLE = 'T', CODE = 'C', LAST_TABLE_VERSION = 2, LAST_CODE_VERSION = 1 };
enum { KIND_MASK = 3, SIZED_BIT = 4, REGISTER_SHIFT = 3, USUAL_SIZE = 8 };

typedef struct {
  uintptr_t address;
  uint64_t first_id, set_count;
  const Roots **sets; // set 1 first
} Table;

// Reads how many things follow, each of which takes a byte at least.
static uint64_t read_count(Input *in) {
  uint64_t count = read_unsigned(in);
  return check(in, count <= (size_t)(in->end - in->at)) ? count : 0;
}

static uint64_t read_zigzag(Input *in) {
  uint64_t zigzag = read_unsigned(in);
  return zigzag >> 1 ^ -(zigzag & 1);
}

static uintptr_t read_reference(Input *in) {
  uintptr_t field = (uintptr_t)in->at;
  return field + (uintptr_t)(int32_t)read_field(in, 4);
}

static Location read_location(Input *in) {
  uint64_t head = read_unsigned(in);
  uint64_t size = head & SIZED_BIT ? read_unsigned(in) : USUAL_SIZE;
  return (Location){REGISTER + (head & KIND_MASK), size, head >> REGISTER_SHIFT, (int64_t)read_zigzag(in)};
}

static void read_span(Reader *reader, uint64_t version) {
  Input *in = &reader->in;
  Location first = read_location(in);
  uint64_t following = read_unsigned(in);
  Repeats repeats = {version > 1 ? read_unsigned(in) + 1 : 1, 0};
  if (repeats.count != 1) {
    repeats.stride = read_unsigned(in);
    uint64_t words = following ? 65 - (uint64_t)__builtin_clzll(following) : 1;
    check(in, repeats.stride / words >= first.size);
  }
  rs4gc_add_words(reader, first, 1, repeats);
  if (in->error)
    return;
  first.value += (int64_t)first.size;
  rs4gc_add_words(reader, first, following, repeats);
}

static const Roots *read_set(Reader *reader, uint64_t version) {
  Input *in = &reader->in;
  uint64_t head = read_unsigned(in);
  for (uint64_t spans = head >> 1; spans > 0 && !in->error; spans--)
    read_span(reader, version);
  if (head & 1) {
    uint64_t paired = read_count(in);
    for (check(in, paired % 2 == 0); paired > 0 && !in->error; paired -= 2) {
      Location base = read_location(in);
      rs4gc_add_pair(reader, base, read_location(in));
    }
    uint64_t allocas = read_count(in);
    if (allocas > 0)
      fail(in, RS4GC_UNSUPPORTED_ROOT);
  }
  return rs4gc_finish_roots(reader);
}

// Details are not needed to find roots, and are passed over.
static void read_table(Reader *reader, Vector *tables, uintptr_t address, uint64_t version) {
  Input *in = &reader->in;
  Table table = {.address = address, .first_id = read_unsigned(in)};
  table.set_count = read_count(in);
  table.sets = (const Roots **)rs4gc_reserve(reader, &reader->scratch, table.set_count * sizeof(const Roots *));
  for (uint64_t i = 0; i < table.set_count && !in->error; i++)
    table.sets[i] = read_set(reader, version);
  if (!append(&reader->scratch, tables, &table, sizeof table))
    fail(in, RS4GC_NO_MEMORY);
}

static uint64_t address_of(const void *table) { return ((const Table *)table)->address; }

static void read_code(Reader *reader, const Vector *tables) {
  Input *in = &reader->in;
  uintptr_t wanted = read_reference(in);
  size_t count = count_at_most(*tables, sizeof(Table), wanted, address_of);
  const Table *table = count > 0 ? (const Table *)tables->at + count - 1 : NULL;
  if (!table || table->address != wanted) {
    fail(in, RS4GC_DAMAGED_MAP);
    return;
  }
  uint64_t id = table->first_id;
  for (uintptr_t address = read_reference(in); has_more(in);) {
    address += read_unsigned(in);
    read_unsigned(in); // the frame's size
    uint64_t records = read_count(in);
    for (rs4gc_start_function(reader, address, records); records > 0 && !in->error; records--) {
      address += read_unsigned(in);
      uint64_t head = read_unsigned(in), set = head >> 1;
      if (head & 1) {
        read_unsigned(in);
        id += read_zigzag(in);
      }
      if (check(in, set <= table->set_count) && set > 0)
        rs4gc_add_site(reader, address, id, table->sets[set - 1]);
    }
  }
}

// Has the body of each chunk of one kind read, as if it were all of the section.
static void read_chunks(Reader *reader, Range section, uint64_t wanted, Vector *tables) {
  Input *in = &reader->in;
  *in = input_of(section);
  for (const uint8_t *end = in->end; skip_padding(in); in->at = in->end, in->end = end) {
    uintptr_t address = (uintptr_t)in->at;
    uint64_t version = read_field(in, 1), kind = read_field(in, 1);
    if (version > (kind == TABLE ? LAST_TABLE_VERSION : LAST_CODE_VERSION))
      fail(in, RS4GC_UNKNOWN_VERSION);
    uint64_t size = read_count(in);
    in->end = in->at + size;
    if (!check(in, kind == TABLE || kind == CODE) || kind != wanted)
      continue;
    if (kind == TABLE)
      read_table(reader, tables, address, version);
    else
      read_code(reader, tables);
  }
}

void rs4gc_read_packed_map(Reader *reader, const Range *sections, size_t count) {
  // The linker may put code before its table.
  Vector tables = {0};
  for (size_t i = 0; i < count && !reader->in.error; i++)
    read_chunks(reader, sections[i], TABLE, &tables);
  sort(tables, sizeof(Table), &(Table){0}, address_of);
  for (size_t i = 0; i < count && !reader->in.error; i++)
    read_chunks(reader, sections[i], CODE, &tables);
}

#endif
