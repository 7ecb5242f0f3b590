// Reads version 3 of LLVM's stack map, and the frame records in it: see docs/frame-roots.md.
#include "rs4gc_maps.h"

#if READS_MAPS

enum { VERSION = 3, FUNCTION_SIZE = 24, CONSTANT_SIZE = 8, LOCATION_SIZE = 12, LIVE_OUT_SIZE = 4 };
enum { CONSTANT_INDEX = 5 };
// A statepoint's locations start with its calling convention, flags and number of deopt values.
enum { HEADER = 3, MAX_CONVENTION = 1023, MAX_FLAGS = 3 };
enum { LAST_FRAME_VERSION = 2, FIRST_REGION = HEADER + 2 };
static const uint64_t FRAME_MARK = 0x727334676346; // "rs4gcF", above the version's 16 bits

typedef struct {
  uint64_t id, count, constant_count;
  const uint8_t *locations, *constants;
} Record;

static inline Location location(Input *in, const Record *record, uint64_t index) {
  Location l = {CONSTANT, CONSTANT_SIZE, 0, 0};
  if (!check(in, index < record->count))
    return l;
  const uint8_t *bytes = record->locations + index * LOCATION_SIZE;
  l = (Location){bytes[0], field_at(bytes + 2, 2), field_at(bytes + 4, 2), (int32_t)field_at(bytes + 8, 4)};
  check(in, l.kind >= REGISTER && l.kind <= CONSTANT_INDEX);
  if (l.kind == CONSTANT_INDEX && check(in, (uint64_t)l.value < record->constant_count)) {
    l.kind = CONSTANT;
    l.value = (int64_t)field_at(record->constants + l.value * CONSTANT_SIZE, CONSTANT_SIZE);
  }
  return l;
}

static bool is_count(Location l, uint64_t limit) { return l.kind == CONSTANT && (uint64_t)l.value <= limit; }

// Nothing but its shape tells a statepoint's record from a patchpoint's.
static bool is_statepoint(Input *in, const Record *record) {
  if (record->count < HEADER || !is_count(location(in, record, 0), MAX_CONVENTION) ||
      !is_count(location(in, record, 1), MAX_FLAGS) || !is_count(location(in, record, 2), record->count - HEADER))
    return false;
  uint64_t after_deopt = record->count - HEADER - (uint64_t)location(in, record, 2).value;
  return after_deopt % 2 == 0 || location(in, record, record->count - 1).kind == DIRECT;
}

static bool is_frame(Input *in, const Record *record) {
  if (record->id >> 16 == FRAME_MARK)
    return true;
  // llc 15 and 16 keep only an id's low 32 bits, which are too few to go by alone.
  return record->id >> 16 == (FRAME_MARK & 0xffff) && record->count > FIRST_REGION &&
         location(in, record, FIRST_REGION).kind == DIRECT && location(in, record, FIRST_REGION - 1).kind == CONSTANT &&
         location(in, record, FIRST_REGION - 2).kind == CONSTANT;
}

static uint64_t constant(Input *in, const Record *record, uint64_t index) {
  Location l = location(in, record, index);
  return check(in, l.kind == CONSTANT) ? (uint64_t)l.value : 0;
}

// Reads the region at an index, and returns the index after it.
static uint64_t add_region(Reader *reader, const Record *record, uint64_t next) {
  Input *in = &reader->in;
  Location first = location(in, record, next++);
  check(in, first.kind == DIRECT);
  Repeats repeats = {1, 0};
  if ((record->id & 0xffff) > 1) {
    uint64_t offset = constant(in, record, next++);
    first.value += check(in, offset <= INT32_MAX) ? (int64_t)offset : 0;
    repeats.count = constant(in, record, next++);
    repeats.stride = constant(in, record, next++);
  }
  uint32_t shape = (uint32_t)constant(in, record, next++);
  first.kind = INDIRECT;
  first.size = shape & 0xff;
  check(in, repeats.count == 1 || repeats.stride >= (shape >> 8) * first.size);
  for (int64_t words = shape >> 8; words > 0 && !in->error; words -= 64) {
    uint64_t mask = constant(in, record, next++);
    check(in, words >= 64 || mask >> words == 0);
    rs4gc_add_words(reader, first, mask, repeats);
    first.value += 64 * (int64_t)first.size;
  }
  return next;
}

// Returns the id that the call would otherwise have.
static uint64_t add_regions(Reader *reader, const Record *record, uint64_t deopt_end) {
  Input *in = &reader->in;
  if ((record->id & 0xffff) - 1 >= LAST_FRAME_VERSION)
    fail(in, RS4GC_UNKNOWN_VERSION);
  uint64_t next = FIRST_REGION, regions = constant(in, record, FIRST_REGION - 1);
  for (check(in, regions > 0); regions > 0 && !in->error; regions--)
    next = add_region(reader, record, next);
  check(in, next <= deopt_end);
  return constant(in, record, HEADER);
}

static void add_record(Reader *reader, const Record *record, uintptr_t return_address) {
  Input *in = &reader->in;
  // This is how llc marks a record that had too many locations.
  check(in, record->id != UINT64_MAX || record->count > 0);
  if (!is_statepoint(in, record)) {
    check(in, !is_frame(in, record));
    return;
  }
  uint64_t deopt_end = HEADER + constant(in, record, 2);
  uint64_t id = is_frame(in, record) ? add_regions(reader, record, deopt_end) : record->id;
  // An alloca in "gc-live" comes last, and the record does not say what is in it.
  if (deopt_end < record->count && location(in, record, record->count - 1).kind == DIRECT)
    fail(in, RS4GC_UNSUPPORTED_ROOT);
  for (uint64_t i = deopt_end; i < record->count; i += 2)
    rs4gc_add_pair(reader, location(in, record, i), location(in, record, i + 1));
  rs4gc_add_site(reader, return_address, id, rs4gc_finish_roots(reader));
}

static uint64_t padded(uint64_t size) { return (size + 7) / 8 * 8; }

static void read_record(Reader *reader, Record record, uintptr_t function) {
  Input *in = &reader->in;
  record.id = read_field(in, 8);
  uint64_t offset = read_field(in, 4);
  take(in, 2);
  record.count = read_field(in, 2);
  record.locations = take(in, padded(record.count * LOCATION_SIZE));
  take(in, 2);
  take(in, padded(4 + read_field(in, 2) * LIVE_OUT_SIZE) - 4);
  if (!in->error)
    add_record(reader, &record, function + offset);
}

static void read_map(Reader *reader) {
  Input *in = &reader->in;
  if (read_field(in, 1) != VERSION)
    fail(in, RS4GC_UNKNOWN_VERSION);
  take(in, 3);
  Record pool = {0};
  uint64_t function_count = read_field(in, 4);
  pool.constant_count = read_field(in, 4);
  uint64_t records_left = read_field(in, 4);
  const uint8_t *function = take(in, function_count * FUNCTION_SIZE);
  pool.constants = take(in, pool.constant_count * CONSTANT_SIZE);
  for (; function_count > 0 && !in->error; function_count--, function += FUNCTION_SIZE) {
    uint64_t address = field_at(function, 8), count = field_at(function + 16, 8);
    rs4gc_start_function(reader, address, count);
    for (; count > 0 && check(in, records_left > 0); count--, records_left--)
      read_record(reader, pool, address);
  }
  check(in, records_left == 0);
}

void rs4gc_read_llvm_maps(Reader *reader, Range section) {
  for (reader->in = input_of(section); has_more(&reader->in);)
    read_map(reader);
}

#endif
