// Reads version 3 of LLVM's stack map format, and walks the stack with it.
//
// The map has one record for each statepoint, found by return address. Its
// locations are three constants (calling convention, flags, number of deopt
// operands), the deopt operands, and then pairs of base and derived pointer.
//
// Needs x86-64 Linux, one thread, and an executable linked with -no-pie.
#include "stackmap.h"

#include <elf.h>
#include <fcntl.h>
#include <stdarg.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>
#include <unwind.h>

typedef struct {
  uint8_t version, reserved[3];
  uint32_t functions, constants, records;
} MapHeader;

typedef struct {
  uint64_t address, frame_size, records;
} Function;

enum { REGISTER = 1, DIRECT, INDIRECT, CONSTANT, CONSTANT_INDEX };
enum { DWARF_RSP = 7 };

typedef struct {
  uint8_t kind, reserved;
  uint16_t size, dwarf_register, reserved2;
  int32_t offset; // or the value of a constant
} Location;

typedef struct {
  uint64_t id;
  uint32_t code_offset;
  uint16_t reserved, count;
  Location locations[];
} Record;

typedef struct {
  uintptr_t return_address;
  const Record *record;
} Safepoint;

static Safepoint *safepoints; // sorted by return address
static size_t safepoint_count;

void gc_fail(const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  fputs("gc: ", stderr);
  vfprintf(stderr, format, arguments);
  fputc('\n', stderr);
  va_end(arguments);
  abort();
}

static const char *align8(const void *p) {
  return (const char *)(((uintptr_t)p + 7) & ~(uintptr_t)7);
}

// Reads the map of one object file and returns its end.
static const char *read_map(const char *start) {
  const MapHeader *header = (const MapHeader *)start;
  if (header->version != 3)
    gc_fail("the stack map has version %d, not 3", header->version);
  safepoints = realloc(safepoints, (safepoint_count + header->records + 1) * sizeof *safepoints);
  if (!safepoints)
    gc_fail("out of memory");

  const Function *functions = (const Function *)(header + 1);
  const char *at = (const char *)(functions + header->functions) + 8 * header->constants;
  for (const Function *f = functions; f < functions + header->functions; f++) {
    for (uint64_t i = 0; i < f->records; i++) {
      const Record *record = (const Record *)at;
      safepoints[safepoint_count++] = (Safepoint){f->address + record->code_offset, record};
      // Skip the live-out registers: padding, a count, and four bytes each.
      const uint16_t *live_outs = (const uint16_t *)align8(record->locations + record->count);
      at = align8(live_outs + 2 + 2 * live_outs[1]);
    }
  }
  return at;
}

static int by_address(const void *a, const void *b) {
  uintptr_t x = ((const Safepoint *)a)->return_address, y = ((const Safepoint *)b)->return_address;
  return (x > y) - (x < y);
}

// The map's symbol is local to its object file, so go by the section's name.
void stackmap_load(void) {
  int fd = open("/proc/self/exe", O_RDONLY);
  size_t size = lseek(fd, 0, SEEK_END);
  char *file = mmap(NULL, size, PROT_READ, MAP_PRIVATE, fd, 0);
  if (file == MAP_FAILED)
    gc_fail("cannot read /proc/self/exe");
  const Elf64_Ehdr *elf = (const Elf64_Ehdr *)file;
  if (elf->e_type != ET_EXEC)
    gc_fail("link with -no-pie");

  const Elf64_Shdr *sections = (const Elf64_Shdr *)(file + elf->e_shoff);
  const char *names = file + sections[elf->e_shstrndx].sh_offset;
  for (const Elf64_Shdr *s = sections; s < sections + elf->e_shnum; s++) {
    if (strcmp(names + s->sh_name, ".llvm_stackmaps") != 0)
      continue;
    const char *at = (const char *)s->sh_addr, *end = at + s->sh_size;
    while (at < end)
      at = read_map(at);
  }
  munmap(file, size);
  close(fd);

  if (safepoint_count == 0)
    gc_fail("no stack map: rewrite the program and link it without --gc-sections, or set GC_MODE=still");
  qsort(safepoints, safepoint_count, sizeof *safepoints, by_address);
}

// Returns the spill slot of a location, or null for what cannot move.
static char **slot(struct _Unwind_Context *frame, const Location *location) {
  if (location->kind == REGISTER)
    gc_fail("a GC pointer is in a register; only spill slots are supported");
  if (location->kind != INDIRECT)
    return NULL;
  // What the unwinder calls the CFA here is the stack pointer at the call.
  uintptr_t origin = location->dwarf_register == DWARF_RSP
                         ? _Unwind_GetCFA(frame)
                         : _Unwind_GetGR(frame, location->dwarf_register);
  return (char **)(origin + location->offset);
}

typedef struct {
  char *(*move)(char *base);
} Walk;

static _Unwind_Reason_Code relocate_frame(struct _Unwind_Context *frame, void *argument) {
  const Walk *walk = argument;
  Safepoint key = {_Unwind_GetIP(frame), NULL};
  const Safepoint *found = bsearch(&key, safepoints, safepoint_count, sizeof key, by_address);
  if (!found)
    return _URC_NO_REASON; // a frame of C code
  const Location *locations = found->record->locations;
  const Location *pairs = locations + 3 + locations[2].offset;
  const Location *end = locations + found->record->count;

  // Pairs share slots, so read them all before writing any.
  size_t words = 0, count = 0;
  for (const Location *l = pairs; l < end; l++)
    words += l->size / sizeof(char *);
  struct {
    char **slot;
    char *value;
  } updates[words + 1];

  for (const Location *pair = pairs; pair + 1 < end; pair += 2) {
    char **base = slot(frame, &pair[0]), **derived = slot(frame, &pair[1]);
    if (!base || !derived)
      continue;
    if (pair[0].size != pair[1].size)
      gc_fail("a base and its derived pointer differ in size at %#lx", key.return_address);
    // A location wider than a word is a vector of pointers.
    for (size_t lane = 0; lane < pair[0].size / sizeof(char *); lane++) {
      char *moved = walk->move(base[lane]);
      updates[count].slot = &base[lane];
      updates[count++].value = moved;
      updates[count].slot = &derived[lane];
      updates[count++].value = (char *)((uintptr_t)moved + (uintptr_t)derived[lane] - (uintptr_t)base[lane]);
    }
  }
  for (size_t i = 0; i < count; i++)
    *updates[i].slot = updates[i].value;
  return _URC_NO_REASON;
}

// The map's frame sizes leave out pushed arguments, so let the unwinder walk.
void stackmap_relocate(char *(*move)(char *base)) {
  Walk walk = {move};
  _Unwind_Backtrace(relocate_frame, &walk);
}
