// The loaded files of a Linux process, on any processor.
//
//   files.c     keeps what was read of each
//   sections.c  finds a file's maps and tables
//   loader.c    finds the files
#ifndef RS4GC_FILES_H
#define RS4GC_FILES_H

#include "rs4gc_core.h"

#ifdef __linux__

#include <link.h>

#pragma GCC visibility push(hidden)

typedef ElfW(Ehdr) FileHeader;
typedef ElfW(Phdr) Segment;
typedef ElfW(Shdr) SectionHeader;
typedef ElfW(Dyn) DynamicEntry;

// ---- loader.c ----

typedef struct {
  uintptr_t bias; // from the addresses in the file to those in memory
  const char *path;
  const Segment *segments;
  size_t segment_count;
  Range extent;
  bool is_permanent; // it was loaded with the program
} LoadedFile;

typedef int (*FileVisitor)(const LoadedFile *file, void *context);

// Returns false if no file is at the address.
bool rs4gc_find_loaded(uintptr_t address, LoadedFile *file);
// Visits until a visit returns an error.
int rs4gc_each_loaded(Hold hold, FileVisitor visit, void *context);
// Reports whether dlopen may have loaded a file. It takes no lock.
bool rs4gc_may_have_opened(void);
bool rs4gc_is_in_loader(uintptr_t address);

static inline Range range_of(const LoadedFile *file, const Segment *segment) {
  return (Range){file->bias + segment->p_vaddr, segment->p_memsz};
}

// Returns the smallest range that has every segment of a type with some flags.
Range rs4gc_span_of(const LoadedFile *file, uint32_t type, uint32_t flags);
bool rs4gc_is_loaded(const LoadedFile *file, Range range);

// ---- sections.c ----

typedef enum { LLVM_MAP, PACKED_MAP, GLOBALS, SECTION_KINDS } SectionKind;

typedef struct {
  Vector of_kind[SECTION_KINDS]; // of Range
  Range eh_frame;
  Range relocations, symbols; // by which the loader fills in the addresses of LLVM's map
  bool keeps_unused;          // the linker certainly dropped no map
} Sections;

// With RS4GC_UNREADABLE_FILE, it has found the globals all the same.
int rs4gc_find_sections(const LoadedFile *file, Arena *arena, Sections *found);
// Tells a file from another that is loaded at the same address later.
uint64_t rs4gc_fingerprint(const LoadedFile *file);

// ---- files.c ----

typedef struct {
  Arena arena; // which holds this too
  int error;
  Range extent;
  bool is_permanent;
  uint64_t fingerprint;
  Vector tables;     // of globals
  struct Code *code; // if READS_MAPS
} File;

// Sets file to the one at an address, or to null. The caller is between rs4gc_begin_reading and its end.
int rs4gc_file_at(uintptr_t address, const File **file);

// ---- code.c ----

// Sets the code of a file, whose tables say whether it has frame records or linked frames.
int rs4gc_read_code(File *file, const LoadedFile *loaded, const Sections *sections, const Globals *tables);

#pragma GCC visibility pop

#endif

#endif
