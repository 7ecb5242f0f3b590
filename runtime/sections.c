// Finds the maps of one loaded file. A note leads to each of ours. Nothing in memory
// leads to LLVM's, so that takes the section headers of the file on disk.
#include "rs4gc_internal.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/auxv.h>
#include <unistd.h>

enum { PACKED_NOTE = 1, GLOBALS_NOTE = 2 };
static const char NOTE_NAME[] = "rs4gc", LLVM_SECTION[] = ".llvm_stackmaps", RELOCATIONS[] = ".rela.dyn";

bool rs4gc_is_loaded(const LoadedFile *file, Range range) {
  for (const Elf64_Phdr *segment = file->dlpi_phdr; segment < file->dlpi_phdr + file->dlpi_phnum; segment++) {
    uintptr_t offset = range.start - file->dlpi_addr - segment->p_vaddr;
    if (segment->p_type == PT_LOAD && offset <= segment->p_memsz && range.size <= segment->p_memsz - offset)
      return true;
  }
  return false;
}

static uintptr_t follow(const uint8_t *field) { return (uintptr_t)field + (uintptr_t)(int32_t)field_at(field, 4); }

static uint64_t padded(uint64_t size) { return (size + 3) / 4 * 4; }

static int visit_notes(const LoadedFile *file, Range notes, Visitor visit, void *context, bool *has_packed) {
  Reader in = {.at = (const uint8_t *)notes.start, .end = (const uint8_t *)notes.start + notes.size};
  int error = RS4GC_OK;
  while (in.at < in.end && !error) {
    uint64_t name_size = read_field(&in, 4);
    uint64_t size = read_field(&in, 4);
    uint64_t type = read_field(&in, 4);
    const uint8_t *name = take(&in, padded(name_size));
    const uint8_t *bounds = take(&in, padded(size));
    if (!name || !bounds)
      break; // another's note, which is not ours to judge
    if (name_size != sizeof NOTE_NAME || memcmp(name, NOTE_NAME, sizeof NOTE_NAME) != 0)
      continue;
    if (size != 8 || (type != PACKED_NOTE && type != GLOBALS_NOTE))
      return RS4GC_UNKNOWN_VERSION;
    Range section = {follow(bounds), follow(bounds + 4) - follow(bounds)};
    *has_packed |= type == PACKED_NOTE;
    error = rs4gc_is_loaded(file, section) ? visit(section, context) : RS4GC_DAMAGED_MAP;
  }
  return error;
}

int rs4gc_each_noted_section(const LoadedFile *file, Visitor visit, void *context, bool *has_packed) {
  int error = RS4GC_OK;
  for (size_t i = 0; i < file->dlpi_phnum && !error; i++) {
    const Elf64_Phdr *segment = &file->dlpi_phdr[i];
    Range notes = {file->dlpi_addr + segment->p_vaddr, segment->p_memsz};
    if (segment->p_type == PT_NOTE && segment->p_align <= 4 && rs4gc_is_loaded(file, notes))
      error = visit_notes(file, notes, visit, context, has_packed);
  }
  return error;
}

static bool read_at(int descriptor, uint64_t offset, void *buffer, size_t size) {
  return TEMP_FAILURE_RETRY(pread(descriptor, buffer, size, (off_t)offset)) == (ssize_t)size;
}

// The file may have been replaced, or its relative path may now lead elsewhere.
static bool is_same_file(const LoadedFile *file, int descriptor, const Elf64_Ehdr *header) {
  bool same = header->e_phnum == file->dlpi_phnum;
  for (size_t i = 0; same && i < file->dlpi_phnum; i++) {
    Elf64_Phdr segment;
    same = read_at(descriptor, header->e_phoff + i * sizeof segment, &segment, sizeof segment) &&
           memcmp(&segment, &file->dlpi_phdr[i], sizeof segment) == 0;
  }
  return same;
}

static bool search_headers(const LoadedFile *file, int descriptor, LlvmSections *found) {
  Elf64_Ehdr header;
  Elf64_Shdr names, section;
  if (!read_at(descriptor, 0, &header, sizeof header) || !is_same_file(file, descriptor, &header) ||
      header.e_shstrndx >= header.e_shnum ||
      !read_at(descriptor, header.e_shoff + header.e_shstrndx * sizeof names, &names, sizeof names))
    return false;
  for (size_t i = 0; i < header.e_shnum; i++) {
    if (!read_at(descriptor, header.e_shoff + i * sizeof section, &section, sizeof section))
      return false;
    char name[sizeof LLVM_SECTION] = "";
    read_at(descriptor, names.sh_offset + section.sh_name, name, sizeof name); // a shorter one may end the file
    Range range = {file->dlpi_addr + section.sh_addr, section.sh_size};
    if (memcmp(name, LLVM_SECTION, sizeof LLVM_SECTION) == 0)
      found->map = range;
    else if (memcmp(name, RELOCATIONS, sizeof RELOCATIONS) == 0 && section.sh_type == SHT_RELA)
      found->relocations = range;
    else if (section.sh_type == SHT_DYNSYM)
      found->symbols = range;
  }
  return true;
}

static bool search_path(const LoadedFile *file, const char *path, LlvmSections *found) {
  int descriptor = path ? open(path, O_RDONLY | O_CLOEXEC) : -1;
  if (descriptor < 0)
    return false;
  bool searched = search_headers(file, descriptor, found);
  close(descriptor);
  return searched;
}

bool rs4gc_find_llvm_sections(const LoadedFile *file, LlvmSections *found) {
  *found = (LlvmSections){0};
  if (rs4gc_is_loaded(file, (Range){getauxval(AT_SYSINFO_EHDR), 1}))
    return true; // the kernel's library has no file
  if (file->dlpi_name[0])
    return search_path(file, file->dlpi_name, found);
  return search_path(file, "/proc/self/exe", found) || search_path(file, (const char *)getauxval(AT_EXECFN), found);
}

// LLVM's map names a function by its symbol, which the loader may bind to another file's copy, or to a stub.
// The records are those of this file's copy all the same, so this relocates a copy of the map to that.
static void bind_to_own_functions(const LoadedFile *file, const LlvmSections *sections, uint8_t *copy) {
  const Elf64_Rela *relocations = (const Elf64_Rela *)sections->relocations.start;
  const Elf64_Sym *symbols = (const Elf64_Sym *)sections->symbols.start;
  for (size_t i = 0; i < sections->relocations.size / sizeof *relocations; i++) {
    uintptr_t offset = file->dlpi_addr + relocations[i].r_offset - sections->map.start;
    size_t symbol = ELF64_R_SYM(relocations[i].r_info);
    bool is_in_map = offset < sections->map.size && sections->map.size - offset >= sizeof(uintptr_t);
    bool is_own = is_in_map && symbol < sections->symbols.size / sizeof *symbols && symbols[symbol].st_shndx != SHN_UNDEF;
    // What the loader has yet to fill in stays zero, so that a map which will still change is not accepted.
    if (is_own && field_at(copy + offset, sizeof(uintptr_t)) != 0) {
      uintptr_t address = file->dlpi_addr + symbols[symbol].st_value + (uintptr_t)relocations[i].r_addend;
      memcpy(copy + offset, &address, sizeof address);
    }
  }
}

int rs4gc_read_llvm_section(Map *map, const LoadedFile *file, const LlvmSections *sections) {
  const void *section = (const void *)sections->map.start;
  size_t size = sections->map.size;
  if (size > 0 && !rs4gc_is_loaded(file, sections->map))
    return RS4GC_DAMAGED_MAP;
  bool is_program = !file->dlpi_name[0]; // whose own definitions come first
  if (size == 0 || is_program || !rs4gc_is_loaded(file, sections->relocations) || !rs4gc_is_loaded(file, sections->symbols))
    return rs4gc_read_section(map, section, size);
  Arena scratch = {0};
  uint8_t *copy = rs4gc_allocate(&scratch, size);
  if (!copy)
    return RS4GC_NO_MEMORY;
  bind_to_own_functions(file, sections, memcpy(copy, section, size));
  int error = rs4gc_read_section(map, copy, size);
  rs4gc_release(scratch);
  return error;
}
