// Reads what a walk needs of a loaded file: its stack maps and its unwind tables.
#include "rs4gc_maps.h"

#if READS_MAPS

enum { FEWEST_SPARE = 256, MOST_SPARE = 1 << 14 };

static atomic_bool has_seen_maps, needs_no_maps;

bool rs4gc_has_seen_maps(void) { return has_seen_maps; }

bool rs4gc_needs_no_maps(void) { return needs_no_maps; }

void rs4gc_note_linked_frames(void) {
  if (!needs_no_maps)
    needs_no_maps = true;
}

// LLVM's map names a function by its symbol, which the loader may bind to another file's copy, or to a stub.
// The records are those of this file's copy all the same, so this relocates a copy of the map to that.
static void bind_to_own_functions(const LoadedFile *file, const Sections *sections, Range section, uint8_t *copy) {
  const Elf64_Rela *relocations = (const Elf64_Rela *)sections->relocations.start;
  const Elf64_Sym *symbols = (const Elf64_Sym *)sections->symbols.start;
  for (size_t i = 0; i < sections->relocations.size / sizeof *relocations; i++) {
    uintptr_t offset = file->bias + relocations[i].r_offset - section.start;
    size_t symbol = ELF64_R_SYM(relocations[i].r_info);
    bool is_in_map = offset < section.size && section.size - offset >= sizeof(uintptr_t);
    bool is_own = is_in_map && symbol < sections->symbols.size / sizeof *symbols && symbols[symbol].st_shndx != SHN_UNDEF;
    // What the loader has yet to fill in stays zero, so that a map which will still change is not accepted.
    if (is_own && field_at(copy + offset, sizeof(uintptr_t)) != 0) {
      uintptr_t address = file->bias + symbols[symbol].st_value + (uintptr_t)relocations[i].r_addend;
      memcpy(copy + offset, &address, sizeof address);
    }
  }
}

static int read_llvm_section(Map *map, const LoadedFile *file, const Sections *sections, Range section) {
  bool is_program = !file->path[0]; // whose own definitions come first
  if (is_program || !rs4gc_is_loaded(file, sections->relocations) || !rs4gc_is_loaded(file, sections->symbols))
    return rs4gc_read_maps(map, LLVM_MAP, &section, 1);
  Arena scratch = {0};
  uint8_t *copy = rs4gc_allocate(&scratch, section.size);
  if (!copy)
    return RS4GC_NO_MEMORY;
  bind_to_own_functions(file, sections, section, memcpy(copy, (const void *)section.start, section.size));
  int error = rs4gc_read_maps(map, LLVM_MAP, &(Range){(uintptr_t)copy, section.size}, 1);
  rs4gc_release(scratch);
  return error;
}

static int read_maps(Map *map, const LoadedFile *file, const Sections *sections, const Globals *tables) {
  const Vector *llvm = &sections->of_kind[LLVM_MAP], *packed = &sections->of_kind[PACKED_MAP];
  bool has_lost_map = tables->has_frame_records && llvm->count == 0 && !sections->keeps_unused;
  if (llvm->count + packed->count > 0 || has_lost_map)
    has_seen_maps = true;
  if (sections->keeps_unused || tables->has_linked_frames)
    needs_no_maps = true;
  int error = has_lost_map ? RS4GC_LOST_MAP : rs4gc_read_maps(map, PACKED_MAP, packed->at, packed->count);
  for (size_t i = 0; i < llvm->count && !error; i++)
    error = read_llvm_section(map, file, sections, ((const Range *)llvm->at)[i]);
  return error ? error : rs4gc_sort_map(map, file->extent);
}

static int make_index(Code *code) {
  size_t spare = FEWEST_SPARE + code->fdes.sorted.count;
  code->spare_count = spare < MOST_SPARE ? spare : MOST_SPARE;
  code->spare = rs4gc_allocate(&code->map.arena, code->spare_count * sizeof(Site));
  code->index = rs4gc_new_index(&code->map.arena, code->map.site_count + code->spare_count);
  return code->spare && code->index ? RS4GC_OK : RS4GC_NO_MEMORY;
}

int rs4gc_read_code(File *file, const LoadedFile *loaded, const Sections *sections, const Globals *tables) {
  Code *code = file->code = rs4gc_allocate(&file->arena, sizeof *code);
  if (!code)
    return RS4GC_NO_MEMORY;
  code->range = rs4gc_span_of(loaded, PT_LOAD, PF_X);
  code->readable = rs4gc_span_of(loaded, PT_LOAD, PF_X | PF_R);
  code->map.arena = file->arena; // on loan
  int error = read_maps(&code->map, loaded, sections, tables);
  if (!error)
    error = rs4gc_make_fde_table(&code->fdes, &code->map.arena, rs4gc_span_of(loaded, PT_GNU_EH_FRAME, 0), sections->eh_frame);
  if (!error)
    error = make_index(code);
  file->arena = code->map.arena;
  return error;
}

void rs4gc_remember_rule(Code *code, Site *site, uintptr_t return_address, Rule rule) {
  size_t next = code && !site ? code->spare_used++ : SIZE_MAX;
  if (code && next < code->spare_count) {
    site = &code->spare[next];
    site->key = return_address;
  }
  // Of the threads that meet a site at once, only one may insert it. A JIT's are in their index already.
  if (site && atomic_exchange(&site->rule, rule.bits) == 0 && code)
    rs4gc_insert(code->index, site);
}

#endif
