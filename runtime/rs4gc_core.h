// The part of the library that knows no object format, loader or processor. The rest is behind
// the last functions of this file, and is declared in rs4gc_files.h, rs4gc_maps.h and rs4gc_unwind.h.
//
//   stack.c         moves and visits the roots of frames, and resumes stacks
//   chain.c         has the heads of the chains of linked frames, and reads such a frame
//   globals.c       moves and visits the roots in globals
//   added_tables.c  keeps the tables that JITs add, and images.c finds those of files, outside Linux
//   global_table.c  reads a table of globals
//   arena.c         holds memory, and frees it when no thread can be reading it
//   system.c        has what the others need of the operating system
//   errors.c        has the texts
#ifndef RS4GC_CORE_H
#define RS4GC_CORE_H

// Each file includes this one first.
#ifndef _GNU_SOURCE
#define _GNU_SOURCE
#endif

#include <stdatomic.h>
#include <stdbool.h>
#include <stdint.h>
#include <string.h>

#include "rs4gc_roots.h"

// Elsewhere there are only linked frames.
#if defined(__linux__) && defined(__LP64__) && (defined(__x86_64__) || defined(__AARCH64EL__))
#define READS_MAPS 1
#else
#define READS_MAPS 0
#endif

#ifndef _WIN32
#pragma GCC visibility push(hidden)
#endif

typedef struct {
  uintptr_t start;
  size_t size;
} Range;

static inline bool contains(Range range, uintptr_t address) { return address - range.start < range.size; }

static inline uint64_t mix(uint64_t hash, uint64_t word) {
  hash = (hash ^ word) * 0x9e3779b97f4a7c15;
  return hash ^ hash >> 32;
}

// ---- system.c ----

// Returns zeroed memory, or null. It is not malloc's, whose lock a stopped thread may hold.
void *rs4gc_map_pages(size_t size, bool will_fill);
void rs4gc_unmap_pages(void *start, size_t size);
void rs4gc_let_others_run(void);

// ---- arena.c ----

// Memory that is freed all at once.
typedef struct {
  struct Block *last;
  size_t used;
} Arena;

// Returns zeroed memory, or null.
void *rs4gc_allocate(Arena *arena, size_t size);
// Returns zeroed memory for a struct whose first member is the arena that holds it, or null.
void *rs4gc_allocate_owner(size_t size);
void rs4gc_release(Arena arena);

// What threads share is read between these two calls, which never wait.
void rs4gc_begin_reading(void);
void rs4gc_end_reading(void);
// Releases an arena that no shared pointer leads to any more, once no thread is reading.
void rs4gc_retire(Arena arena);

typedef struct {
  void *at;
  size_t count, capacity;
} Vector;

bool rs4gc_enlarge(Arena *arena, Vector *vector, size_t size);

static inline bool append(Arena *arena, Vector *vector, const void *element, size_t size) {
  if (vector->count == vector->capacity && !rs4gc_enlarge(arena, vector, size))
    return false;
  memcpy((char *)vector->at + vector->count++ * size, element, size);
  return true;
}

// Shell's sort, since qsort may call malloc. Spare has room for one element.
static inline void sort(Vector vector, size_t size, void *spare, uint64_t (*key)(const void *element)) {
  char *at = vector.at;
  size_t gap = 1;
  while (gap < vector.count / 3)
    gap = 3 * gap + 1;
  for (; gap > 0; gap /= 3) {
    for (size_t i = gap; i < vector.count; i++) {
      size_t to = i;
      memcpy(spare, at + i * size, size);
      for (; to >= gap && key(at + (to - gap) * size) > key(spare); to -= gap)
        memcpy(at + to * size, at + (to - gap) * size, size);
      memcpy(at + to * size, spare, size);
    }
  }
}

// Returns how many elements of a sorted vector have a key of at most so much.
static inline size_t count_at_most(Vector vector, size_t size, uint64_t most, uint64_t (*key)(const void *element)) {
  size_t low = 0, high = vector.count;
  while (low < high) {
    size_t middle = low + (high - low) / 2;
    if (key((const char *)vector.at + middle * size) <= most)
      low = middle + 1;
    else
      high = middle;
  }
  return low;
}

// ---- Reading bytes ----

typedef struct {
  const uint8_t *at, *end;
  int error; // the first; after it, every read gives zero
} Input;

static inline Input input_of(Range range) {
  return (Input){(const uint8_t *)range.start, (const uint8_t *)(range.start + range.size), RS4GC_OK};
}

static inline void fail(Input *in, int error) {
  if (!in->error)
    in->error = error;
}

static inline bool check(Input *in, bool holds) {
  if (!holds)
    fail(in, RS4GC_DAMAGED_MAP);
  return !in->error;
}

static inline bool has_more(const Input *in) { return in->at < in->end && !in->error; }

// Passes some bytes and returns them, or returns null.
static inline const uint8_t *take(Input *in, uint64_t size) {
  if (!check(in, size <= (size_t)(in->end - in->at)))
    return NULL;
  in->at += (size_t)size;
  return in->at - (size_t)size;
}

// Passes the zeros with which a JIT may pad a section, and reports whether more follows.
static inline bool skip_padding(Input *in) {
  while (has_more(in) && *in->at == 0)
    in->at++;
  return has_more(in);
}

static inline uint64_t field_at(const uint8_t *bytes, size_t width) {
  uint64_t value = 0;
  memcpy((char *)&value + (__BYTE_ORDER__ == __ORDER_BIG_ENDIAN__ ? sizeof value - width : 0), bytes, width);
  return value;
}

// Reads 8 bytes that may lie between the variables that AddressSanitizer guards.
__attribute__((no_sanitize_address)) static inline uint64_t word_at(uintptr_t address) {
  typedef uint64_t __attribute__((may_alias, aligned(1))) Word;
  return *(const Word *)address;
}

static inline uint64_t hash_range(uint64_t hash, Range range) {
  for (size_t i = 0; i + 8 <= range.size; i += 8)
    hash = mix(hash, word_at(range.start + i));
  return range.size >= 8 ? mix(hash, word_at(range.start + range.size - 8)) : hash;
}

static inline uint64_t read_field(Input *in, size_t width) {
  const uint8_t *bytes = take(in, width);
  return in->error ? 0 : field_at(bytes, width);
}

// Reads a ULEB128.
static inline uint64_t read_unsigned(Input *in) {
  uint64_t value = 0;
  for (int shift = 0; check(in, shift < 64 && in->at < in->end); shift += 7) {
    uint64_t byte = *in->at++;
    value |= (byte & 0x7f) << shift;
    if (byte < 0x80)
      return value;
  }
  return 0;
}

// ---- The roots of a frame ----

// A pointer of 4 or 8 bytes, at an offset from one of the frame's registers.
typedef struct {
  int32_t offset;
  uint16_t reg, size;
} Slot;

// Bases at even distances.
typedef struct {
  Slot first;
  uint32_t count, stride;
} Span;

typedef struct {
  Slot slot, base;
} Pair;

// No slot is there twice, and the base of each derived pointer is in a span.
// The rs4gc_frame of a statepoint has one as its layout, and the values of the registers as its origin.
typedef struct {
  const Pair *derived;
  uint32_t derived_count, span_count;
  Span spans[];
} Roots;

static inline uint64_t load_pointer(uintptr_t address, size_t size) {
  return size == 8 ? field_at((const uint8_t *)address, 8) : field_at((const uint8_t *)address, 4);
}

static inline void store_pointer(uintptr_t address, size_t size, uint64_t value) {
  if (size == 8)
    memcpy((void *)address, &value, 8);
  else
    memcpy((void *)address, &(uint32_t){(uint32_t)value}, 4);
}

// What to do with roots: move them, or if there is a visitor for their kind, show them to that.
typedef struct {
  rs4gc_mover move;
  rs4gc_frame_visitor visit_frame;
  rs4gc_root_visitor visit_root;
  void *context;
  int error; // from moving
} Client;

// Moves some bases at even distances, one at least.
static inline void move_bases(Client *client, uintptr_t address, uintptr_t count, uintptr_t stride, size_t size) {
  for (uintptr_t last = address + (count - 1) * stride;; address += stride) {
    uint64_t object = load_pointer(address, size);
    uint64_t moved = object ? (uintptr_t)client->move((void *)(uintptr_t)object, client->context) : 0;
    if (size != 8 && moved > UINT32_MAX)
      client->error = RS4GC_UNSUPPORTED_ROOT;
    else if (moved != object)
      store_pointer(address, size, moved);
    if (address == last)
      return;
  }
}

static inline void visit_bases(const Client *client, uintptr_t address, uintptr_t count, uintptr_t stride, size_t size) {
  for (; count > 0; count--, address += stride)
    client->visit_root(&(rs4gc_root){(void *)address, (void *)address, size}, client->context);
}

static inline void pass_bases(Client *client, uintptr_t address, uintptr_t count, uintptr_t stride, size_t size) {
  if (client->visit_root)
    visit_bases(client, address, count, stride, size);
  else
    move_bases(client, address, count, stride, size);
}

static inline uintptr_t slot_address(const uintptr_t *registers, Slot slot) { return registers[slot.reg] + (uintptr_t)slot.offset; }

// Adds each derived pointer's base to it so many times.
static inline void add_bases(const Roots *roots, const uintptr_t *registers, int64_t times) {
  for (uint32_t i = 0; i < roots->derived_count; i++) {
    Pair pair = roots->derived[i];
    uintptr_t derived = slot_address(registers, pair.slot);
    uint64_t base = load_pointer(slot_address(registers, pair.base), pair.base.size);
    store_pointer(derived, pair.slot.size, load_pointer(derived, pair.slot.size) + (uint64_t)times * base);
  }
}

// While the bases move, each derived pointer's slot holds its offset. So the walk needs no memory of its own.
__attribute__((always_inline)) static inline int move_roots(Client *client, const Roots *roots, const uintptr_t *registers) {
  add_bases(roots, registers, -1);
  for (const Span *span = roots->spans, *end = span + roots->span_count; span < end; span++) {
    if (span->first.size == 8) // with a constant size, the loop tests none
      move_bases(client, slot_address(registers, span->first), span->count, span->stride, 8);
    else
      move_bases(client, slot_address(registers, span->first), span->count, span->stride, 4);
  }
  add_bases(roots, registers, +1);
  return client->error;
}

// ---- chain.c ----

// Version 1 of docs/linked-frames.md.
typedef struct LinkedFrame {
  struct LinkedFrame *previous;
  uintptr_t live;
  void *words[];
} LinkedFrame;

// The words of an rs4gc_stack. The first is null unless it is suspended. suspend.c keeps registers in the others.
enum { CHAIN_COUNT = 2, SAVED_STACK_POINTER = 1, SAVED_THREAD = 13, SAVED_CHAINS = 14 };

// Returns a word that tells this thread from the others. If READS_MAPS, it is in suspend.c.
void *rs4gc_this_thread(void);
// Together, these two are an error from then on. The second reports whether this is the first time.
void rs4gc_note_kept_head_address(void);
bool rs4gc_note_changed_thread(void);
int rs4gc_check_threads(void);

// Saves the heads, and starts empty chains for the stack that runs next.
void rs4gc_suspend_chains(rs4gc_stack *stack);
// Returns an error if the frame's roots cannot be read.
int rs4gc_check_linked(const LinkedFrame *frame);
void rs4gc_linked_roots(const LinkedFrame *frame, Client *client);

// ---- global_table.c ----

// Pointers at even distances in a global.
typedef struct {
  uintptr_t offset, count, stride, size;
} Run;

// One module's description of a global. Several modules may describe one.
typedef struct {
  Range memory;
  const Run *runs;
  size_t run_count;
  bool is_overridden; // the linker chose another module's definition
  bool is_part;       // version 1 lists runs, and does not say which global each is in
} Variable;

typedef struct {
  Arena arena;
  Vector variables;
  bool has_frame_records; // which some module left in LLVM's map
  bool has_linked_frames;
} Globals;

// Adds the tables of a section.
int rs4gc_read_globals(Globals *globals, Range section);

// ---- Finding tables: files.c or images.c, and jit.c ----

// A section of tables. Its serial number changes whenever its contents may have.
typedef int (*TableVisitor)(Range section, uint64_t serial, void *context);

// Keeps files from being unloaded. It takes the loader's lock only if dlopen has loaded one.
typedef struct {
  bool is_locked;
  uint64_t openings; // how often the loader has added a file, if it is locked
} Hold;

typedef int (*HeldAction)(Hold hold, void *context);
int rs4gc_hold_files(HeldAction action, void *context);
// From true until false, rs4gc_remove_map waits.
void rs4gc_hold_added_tables(bool holds);

// These visit until a visit returns an error.
int rs4gc_each_loaded_table(Hold hold, TableVisitor visit, void *context);
int rs4gc_each_added_table(TableVisitor visit, void *context);

// ---- Stack maps, if READS_MAPS ----

// Passes the frames that are at statepoints. Is_callers says that the stack is the running one.
int rs4gc_walk(const rs4gc_stack *stack, bool is_callers, Client *client);
// Says that the process has linked frames, so that it is no fault if it has no map.
void rs4gc_note_linked_frames(void);
int rs4gc_add_stack_map(Range section, bool is_packed);
int rs4gc_remove_stack_map(uintptr_t section);

#ifndef _WIN32
#pragma GCC visibility pop
#endif

#endif
