// What the library's files share. Every format is read into one form, and indexed by address:
//
//   modules.c   follows the loaded files, and sections.c finds the maps of each
//   reader.c    reads one, through llvm_map.c, packed_map.c or globals.c, and roots.c
//   registry.c  indexes what was read, and arena.c holds it
//   walk.c      moves the roots
#ifndef RS4GC_INTERNAL_H
#define RS4GC_INTERNAL_H

#if !defined(__linux__) || !defined(__LP64__) || __BYTE_ORDER__ != __ORDER_LITTLE_ENDIAN__
#error "the rs4gc runtime is for x86-64 and AArch64 Linux"
#endif

// Each file includes this one first.
#ifndef _GNU_SOURCE
#define _GNU_SOURCE
#endif

#include <link.h>
#include <stdbool.h>
#include <stdint.h>
#include <string.h>

#include "rs4gc_roots.h"

// The DWARF numbers of the registers from which llc addresses a frame.
#if defined(__x86_64__)
enum { STACK_POINTER = 7, FRAME_POINTER = 6, BASE_POINTER = 3 };
#elif defined(__aarch64__)
enum { STACK_POINTER = 31, FRAME_POINTER = 29, BASE_POINTER = 19 };
#else
#error "the rs4gc runtime is for x86-64 and AArch64 Linux"
#endif

#pragma GCC visibility push(hidden)

// ---- arena.c ----

// Memory that is freed all at once. It comes from mmap, since a stopped thread may hold malloc's lock.
typedef struct {
  struct Block *last;
  size_t used;
} Arena;

// Returns zeroed memory, or null.
void *rs4gc_allocate(Arena *arena, size_t size);
void rs4gc_release(Arena arena);

// ---- The form that maps are read into ----

// A pointer of 4 or 8 bytes in a frame.
typedef struct {
  int32_t offset;
  uint16_t reg, size;
} Slot;

// A base is its own base.
typedef struct {
  Slot slot, base;
} Root;

// No slot is there twice, and each base is there.
typedef struct {
  size_t count, derived;
  Root at[];
} Roots;

typedef struct Entry {
  struct Entry *next_in_map, *next_in_bucket;
  uintptr_t address;
} Entry;

// A safepoint, by its return address.
typedef struct {
  Entry entry;
  uintptr_t function; // where that starts
  const Roots *roots;
} Site;

// Pointers at even distances in a global.
typedef struct {
  Entry entry;
  uint64_t count, stride, size;
} Run;

enum { SITES, RUNS, ENTRY_KINDS };

// What was read of one loaded file, or of one section that a JIT added. It lives in its own arena.
typedef struct Map {
  Entry entry; // by the address of a JIT's section
  Arena arena;
  Entry *entries[ENTRY_KINDS];
  size_t counts[ENTRY_KINDS];
} Map;

// ---- reader.c ----

typedef struct {
  const uint8_t *start, *at, *end;
  int error; // the first; after it, every read gives zero
  Map *map;
  Arena scratch;
  Root *pending; // the roots of the set that is being read
  size_t pending_count, pending_capacity;
} Reader;

// Returns an empty map, or null.
Map *rs4gc_new_map(void);
// Adds a section of any format to a map that is not registered yet.
int rs4gc_read_section(Map *map, const void *section, size_t size);

void rs4gc_fail(Reader *in, int error);
// These return null after an error.
void *rs4gc_reserve(Reader *in, Arena *arena, size_t size);
void *rs4gc_new_entry(Reader *in, int kind, uintptr_t address);
void rs4gc_add_site(Reader *in, uintptr_t function, uintptr_t address, const Roots *roots);

static inline bool check(Reader *in, bool holds) {
  if (!holds)
    rs4gc_fail(in, RS4GC_DAMAGED_MAP);
  return !in->error;
}

// Passes some bytes and returns them, or returns null.
static inline const uint8_t *take(Reader *in, uint64_t size) {
  if (!check(in, size <= (size_t)(in->end - in->at)))
    return NULL;
  in->at += size;
  return in->at - size;
}

static inline uint64_t field_at(const uint8_t *bytes, size_t width) {
  uint64_t value = 0;
  memcpy(&value, bytes, width);
  return value;
}

static inline uint64_t read_field(Reader *in, size_t width) {
  const uint8_t *bytes = take(in, width);
  return bytes ? field_at(bytes, width) : 0;
}

// ---- roots.c ----

enum { REGISTER = 1, DIRECT, INDIRECT, CONSTANT };

typedef struct {
  uint64_t kind, size, reg;
  int64_t value;
} Location;

// These add to the pending set. A mask's bit stands for a word, the lowest for `first`.
void rs4gc_add_pair(Reader *in, Location base, Location derived);
void rs4gc_add_words(Reader *in, Location first, uint64_t mask);
// Returns the pending set, and starts another.
const Roots *rs4gc_finish_roots(Reader *in);

// ---- llvm_map.c, packed_map.c, globals.c: each reads to the end of the section ----

void rs4gc_read_llvm_maps(Reader *in);
void rs4gc_read_packed_map(Reader *in);
void rs4gc_read_globals(Reader *in);

// ---- registry.c: the caller holds the lock ----

void rs4gc_lock_to_read(void);
void rs4gc_lock_to_write(void);
void rs4gc_unlock(void);

// Indexes all of a map, or after an error none of it.
int rs4gc_register(Map *map);
void rs4gc_unregister(Map *map);
// Returns the first entry at an address, or null.
const Entry *rs4gc_find(int kind, uintptr_t address);
// Visits one run for each address, until a visit returns an error.
typedef int (*RunVisitor)(const Run *run, void *context);
int rs4gc_each_run(RunVisitor visit, void *context);

// ---- sections.c ----

typedef struct dl_phdr_info LoadedFile;

typedef struct {
  uintptr_t start;
  size_t size;
} Range;

// LLVM's map, and the dynamic relocations and symbols by which the loader fills in its addresses.
typedef struct {
  Range map, relocations, symbols;
} LlvmSections;

typedef int (*Visitor)(Range section, void *context);

// Visits the sections that the notes lead to, until a visit returns an error.
int rs4gc_each_noted_section(const LoadedFile *file, Visitor visit, void *context, bool *has_packed);
// Returns false if the file cannot be read. A range is empty if it has no such section.
bool rs4gc_find_llvm_sections(const LoadedFile *file, LlvmSections *found);
int rs4gc_read_llvm_section(Map *map, const LoadedFile *file, const LlvmSections *sections);
bool rs4gc_is_loaded(const LoadedFile *file, Range range);

// ---- modules.c: what fails to load is reported when it matters ----

// Takes the lock itself, to follow dlopen and dlclose.
void rs4gc_follow_loader(void);
// Takes the lock itself, and visits every run while no library can be closed. It visits none if some are missing.
int rs4gc_visit_globals(RunVisitor visit, void *context);
// With the lock held, says why the maps of some code are missing.
int rs4gc_error_at(uintptr_t address);

#pragma GCC visibility pop

#endif
