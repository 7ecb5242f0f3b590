// Stack maps: every format is read into one form, and searched by return address. Calls go down this list.
//
//   walk.c         goes from frame to frame, by a rule that it caches for each return address
//   outermost.c    knows where stacks end
//   code.c         reads the maps and unwind tables of a loaded file, for files.c
//   added_maps.c   keeps the maps of JITs
//   map.c          searches a map, and reads it through llvm_map.c or packed_map.c, which call sites.c
//   index.c        finds a call by its address
//
// A stopped thread may be anywhere, so a walk waits for none. What threads share is
// complete before it is published, is replaced by an atomic operation, and is then retired.
#ifndef RS4GC_MAPS_H
#define RS4GC_MAPS_H

#include "rs4gc_files.h"
#include "rs4gc_unwind.h"

#if READS_MAPS

#pragma GCC visibility push(hidden)

// ---- index.c ----

// A call, by its return address. With a tag in its key, it stands for something else at that address.
typedef struct {
  uintptr_t key;
  const Roots *roots;    // null unless it is a safepoint
  _Atomic uint64_t rule; // once a walk has found it
  uint64_t id;
  uintptr_t function;
} Site;

#define FUNCTION_TAG (UINT64_C(1) << 63)
#define SECTION_TAG (UINT64_C(1) << 62)

// A hash table with open addressing. Threads may find and insert at once.
typedef struct {
  size_t mask;
  int shift; // from a hash to a slot
  _Atomic(Site *) slots[];
} Index;

static inline size_t first_slot(const Index *index, uintptr_t key) { return key * 0x9e3779b97f4a7c15 >> index->shift; }

// Returns the first with a key, or null.
static inline Site *find(const Index *index, uintptr_t key) {
  for (size_t i = first_slot(index, key);; i = (i + 1) & index->mask) {
    Site *site = atomic_load_explicit(&index->slots[i], memory_order_acquire);
    if (!site || site->key == key)
      return site;
  }
}

// Returns an index into which so many may be inserted, erased ones included; or null.
Index *rs4gc_new_index(Arena *arena, size_t room);
void rs4gc_insert(Index *index, Site *site);
// These two are for an index that no other thread changes.
void rs4gc_erase(Index *index, const Site *site);
void rs4gc_copy_index(Index *to, const Index *from);

// ---- sites.c ----

typedef struct {
  Site start; // with FUNCTION_TAG
  uintptr_t fde; // for a JIT's, if it was registered in time
  size_t count;
  Site sites[]; // in order
} Function;

// What was read of one loaded file, or of one section that a JIT added.
typedef struct {
  Arena arena;
  Vector functions; // pointers to those that have a safepoint
  size_t site_count;
} Map;

static inline Function *function_at(const Map *map, size_t index) { return ((Function **)map->functions.at)[index]; }

typedef struct {
  Input in;
  Map *map;
  Arena scratch;
  Function *function;  // that is being read
  Vector pairs, spans; // of the set that is being read
} Reader;

enum { REGISTER = 1, DIRECT, INDIRECT, CONSTANT };

typedef struct {
  uint64_t kind, size, reg;
  int64_t value;
} Location;

// So many times, so many bytes apart.
typedef struct {
  uint64_t count, stride;
} Repeats;

// Returns null after an error.
void *rs4gc_reserve(Reader *reader, Arena *arena, size_t size);

// These add to the pending set. A mask's bit stands for a word, the lowest for `first`.
void rs4gc_add_pair(Reader *reader, Location base, Location derived);
void rs4gc_add_words(Reader *reader, Location first, uint64_t mask, Repeats repeats);
// Returns the pending set, and starts another.
const Roots *rs4gc_finish_roots(Reader *reader);
bool rs4gc_same_roots(const Roots *a, const Roots *b);

void rs4gc_start_function(Reader *reader, uintptr_t address, uint64_t most_sites);
void rs4gc_add_site(Reader *reader, uintptr_t return_address, uint64_t id, const Roots *roots);

// ---- llvm_map.c, packed_map.c ----

void rs4gc_read_llvm_maps(Reader *reader, Range section);
// A chunk in one section may lead to a table in another.
void rs4gc_read_packed_map(Reader *reader, const Range *sections, size_t count);

// ---- map.c ----

// Reads sections of stack maps into a map that is not shared yet.
int rs4gc_read_maps(Map *map, SectionKind kind, const Range *sections, size_t count);
// Makes a map ready for the next two, and checks that it describes only some code.
int rs4gc_sort_map(Map *map, Range code);
// Sets found to null if the address is no safepoint's.
int rs4gc_search_map(const Map *map, uintptr_t return_address, Site **found);
bool rs4gc_has_function(const Map *map, uintptr_t start);

// ---- added_maps.c ----

// Returns null until a JIT has added a stack map.
const Index *rs4gc_added_sites(void);
// These two return null if no JIT has added such a thing.
Site *rs4gc_added_site(uintptr_t return_address);
const Function *rs4gc_added_function(uintptr_t start);

// ---- code.c ----

// What a walk needs of a loaded file.
typedef struct Code {
  Map map;
  Range range, readable;
  FdeTable fdes;
  Index *index; // of the calls whose rules are known
  // Room for the native calls that walks meet.
  Site *spare;
  size_t spare_count;
  atomic_size_t spare_used;
} Code;

// Site is null for a native call. Code is null for a JIT's.
void rs4gc_remember_rule(Code *code, Site *site, uintptr_t return_address, Rule rule);

// Reports whether a file that was read had a stack map.
bool rs4gc_has_seen_maps(void);
// Reports whether having none is no sign of a loss: the linker dropped nothing, or there are linked frames.
bool rs4gc_needs_no_maps(void);

// Sets code to that of the file that has an instruction at an address, or to null.
static inline int code_at(uintptr_t address, Code **code) {
  const File *file;
  int error = rs4gc_file_at(address, &file);
  *code = file && contains(file->code->range, address) ? file->code : NULL;
  return error;
}

// ---- outermost.c ----

// Reports whether a return address is one that makecontext or a fiber library made up.
bool rs4gc_is_made_up(uintptr_t return_address);
// Reports whether the stack may end at a native frame that cannot be unwound.
bool rs4gc_may_end_at(const Registers *frame, uintptr_t thread_stack_end);

#pragma GCC visibility pop

#endif

#endif
