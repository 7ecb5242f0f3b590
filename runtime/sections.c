// Finds the maps of one loaded file by their names in its section headers, which linkers and tools such as
// patchelf keep right. The headers are only on disk. If the file is gone, notes in memory lead to our own sections.
#include "rs4gc_files.h"

#if defined(__linux__)

#include <errno.h>
#include <fcntl.h>
#include <sys/auxv.h>
#include <unistd.h>

// Nothing refers to this section, as nothing does to LLVM's map. A linker that has kept it has dropped no map.
#define UNUSED_SECTION ".rs4gc.unused"
__asm__(".pushsection " UNUSED_SECTION ", \"a\"\n.byte 0\n.popsection");

static const char *const NAMES[SECTION_KINDS] = {".llvm_stackmaps", "rs4gc_stackmap", "rs4gc_globals"};

static int add_section(const LoadedFile *file, Arena *arena, Vector *sections, Range section) {
  if (section.size == 0)
    return RS4GC_OK;
  if (!rs4gc_is_loaded(file, section))
    return RS4GC_DAMAGED_MAP;
  return append(arena, sections, &section, sizeof section) ? RS4GC_OK : RS4GC_NO_MEMORY;
}

// ---- Notes ----

enum { PACKED_NOTE = 1, GLOBALS_NOTE = 2, NOTE_NAME = 12, NOTE_BOUNDS = 20, NOTE_SIZE = 28 };

static bool is_note(const LoadedFile *file, const Segment *segment) {
  return segment->p_type == PT_NOTE && rs4gc_is_loaded(file, range_of(file, segment));
}

static uint32_t note_field(uintptr_t address) {
  uint64_t word = word_at(address);
  return (uint32_t)field_at((const uint8_t *)&word, 4);
}

// Returns the next place in a segment where a note of some name and size could be, or 0. Linkers and sanitizers
// pad notes in ways that their headers do not show, so this tries every place.
static uintptr_t next_note(Range *rest, const char *name, size_t size) {
  while (rest->size >= size) {
    uintptr_t note = rest->start;
    *rest = (Range){note + 4, rest->size - 4};
    if (note_field(note) == strlen(name) + 1 && memcmp(&(uint64_t){word_at(note + NOTE_NAME)}, name, strlen(name) + 1) == 0)
      return note;
  }
  return 0;
}

static int follow_notes(const LoadedFile *file, Range notes, Arena *arena, Sections *found) {
  int error = RS4GC_OK;
  for (uintptr_t note; !error && (note = next_note(&notes, "rs4gc", NOTE_SIZE));) {
    uint32_t type = note_field(note + 8);
    if (type != PACKED_NOTE && type != GLOBALS_NOTE)
      return RS4GC_UNKNOWN_VERSION;
    int32_t bounds[2];
    memcpy(bounds, &(uint64_t){word_at(note + NOTE_BOUNDS)}, sizeof bounds);
    uintptr_t start = note + NOTE_BOUNDS + (uintptr_t)bounds[0], end = note + NOTE_BOUNDS + 4 + (uintptr_t)bounds[1];
    error = add_section(file, arena, &found->of_kind[type == PACKED_NOTE ? PACKED_MAP : GLOBALS], (Range){start, end - start});
  }
  return error;
}

// A file with no build id is told by all that cannot change in it, which takes far longer.
uint64_t rs4gc_fingerprint(const LoadedFile *file) {
  const Segment *end = file->segments + file->segment_count;
  uint64_t hash = file->extent.size;
  for (const Segment *segment = file->segments; segment < end; segment++) {
    Range notes = is_note(file, segment) ? range_of(file, segment) : (Range){0};
    for (uintptr_t note; (note = next_note(&notes, "GNU", NOTE_NAME + 4 + 8));) {
      if (note_field(note + 8) == NT_GNU_BUILD_ID)
        return mix(hash, word_at(note + NOTE_NAME + 4));
    }
  }
  for (const Segment *segment = file->segments; segment < end; segment++) {
    if (segment->p_type == PT_LOAD && (segment->p_flags & (PF_R | PF_W)) == PF_R)
      hash = hash_range(hash, range_of(file, segment));
  }
  return hash;
}

// ---- Section headers ----

static bool read_at(int descriptor, uint64_t offset, void *buffer, size_t size) {
  ssize_t count;
  do
    count = pread(descriptor, buffer, size, (off_t)offset);
  while (count < 0 && errno == EINTR);
  return count == (ssize_t)size;
}

static bool is_on_disk(int descriptor, uint64_t offset, Range memory) {
  uint64_t words[64];
  for (size_t done = 0; done < memory.size / 8; done++) {
    size_t left = memory.size - 8 * done;
    if (done % 64 == 0 && !read_at(descriptor, offset + 8 * done, words, left < sizeof words ? left : sizeof words))
      return false;
    if (words[done % 64] != word_at(memory.start + 8 * done))
      return false;
  }
  return true;
}

// The file may have been replaced, or its relative path may now lead elsewhere. The notes have its build id.
static bool is_same_file(const LoadedFile *file, int descriptor, const FileHeader *header) {
  Range segments = {(uintptr_t)file->segments, file->segment_count * sizeof(Segment)};
  bool same = header->e_phnum == file->segment_count && is_on_disk(descriptor, header->e_phoff, segments);
  for (const Segment *segment = file->segments; same && segment < file->segments + file->segment_count; segment++)
    same = !is_note(file, segment) || segment->p_flags & PF_W || is_on_disk(descriptor, segment->p_offset, range_of(file, segment));
  return same;
}

static int take_section(const LoadedFile *file, const SectionHeader *section, const char *name, Arena *arena, Sections *found) {
  Range range = {file->bias + section->sh_addr, section->sh_size};
  for (int kind = 0; kind < SECTION_KINDS; kind++) {
    if (strcmp(name, NAMES[kind]) == 0)
      return add_section(file, arena, &found->of_kind[kind], range);
  }
  if (strcmp(name, ".eh_frame") == 0 && rs4gc_is_loaded(file, range))
    found->eh_frame = range;
  else if (strcmp(name, ".rela.dyn") == 0 && section->sh_type == SHT_RELA)
    found->relocations = range;
  else if (section->sh_type == SHT_DYNSYM)
    found->symbols = range;
  found->keeps_unused |= strcmp(name, UNUSED_SECTION) == 0;
  return RS4GC_OK;
}

static int search_headers(const LoadedFile *file, int descriptor, Arena *arena, Sections *found) {
  FileHeader header;
  SectionHeader names, section;
  if (!read_at(descriptor, 0, &header, sizeof header) || !is_same_file(file, descriptor, &header) ||
      header.e_shstrndx >= header.e_shnum ||
      !read_at(descriptor, header.e_shoff + header.e_shstrndx * sizeof names, &names, sizeof names))
    return RS4GC_UNREADABLE_FILE;
  int error = RS4GC_OK;
  for (size_t i = 0; i < header.e_shnum && !error; i++) {
    if (!read_at(descriptor, header.e_shoff + i * sizeof section, &section, sizeof section))
      return RS4GC_UNREADABLE_FILE;
    char name[32] = "";
    read_at(descriptor, names.sh_offset + section.sh_name, name, sizeof name - 1); // a shorter one may end the file
    error = take_section(file, &section, name, arena, found);
  }
  return error;
}

static int search_disk(const LoadedFile *file, Arena *arena, Sections *found) {
  const char *paths[] = {file->path, "/proc/self/exe", (const char *)getauxval(AT_EXECFN)};
  int error = RS4GC_UNREADABLE_FILE;
  for (size_t i = 0; i < sizeof paths / sizeof *paths && error == RS4GC_UNREADABLE_FILE; i++) {
    int descriptor = paths[i] && paths[i][0] ? open(paths[i], O_RDONLY | O_CLOEXEC | O_NONBLOCK) : -1;
    if (descriptor < 0)
      continue;
    error = search_headers(file, descriptor, arena, found);
    close(descriptor);
    if (error)
      *found = (Sections){0};
  }
  return error;
}

int rs4gc_find_sections(const LoadedFile *file, Arena *arena, Sections *found) {
  *found = (Sections){0};
  if (file->extent.start == getauxval(AT_SYSINFO_EHDR))
    return RS4GC_OK; // the kernel's library has no file
  int earlier = errno, error = search_disk(file, arena, found);
  errno = earlier;
  if (error != RS4GC_UNREADABLE_FILE)
    return error;
  error = RS4GC_OK;
  for (const Segment *segment = file->segments; !error && segment < file->segments + file->segment_count; segment++)
    error = is_note(file, segment) ? follow_notes(file, range_of(file, segment), arena, found) : RS4GC_OK;
  return error || !READS_MAPS || found->of_kind[PACKED_MAP].count > 0 ? error : RS4GC_UNREADABLE_FILE;
}

#endif
