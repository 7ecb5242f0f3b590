#include "rs4gc_internal.h"

Map *rs4gc_new_map(void) {
  Arena arena = {0};
  Map *map = rs4gc_allocate(&arena, sizeof *map);
  if (map)
    map->arena = arena;
  return map;
}

int rs4gc_read_section(Map *map, const void *section, size_t size) {
  if (size == 0)
    return RS4GC_OK;
  const uint8_t *bytes = section;
  Reader in = {.start = bytes, .at = bytes, .end = bytes + size, .map = map};
  // Each format starts with its version. The second byte tells them apart.
  uint8_t kind = size > 1 ? bytes[1] : 0;
  if (kind == 0)
    rs4gc_read_llvm_maps(&in);
  else if (kind == 'G')
    rs4gc_read_globals(&in);
  else
    rs4gc_read_packed_map(&in);
  rs4gc_release(in.scratch);
  return in.error;
}

void rs4gc_fail(Reader *in, int error) {
  if (!in->error)
    in->error = error;
}

void *rs4gc_reserve(Reader *in, Arena *arena, size_t size) {
  void *memory = in->error ? NULL : rs4gc_allocate(arena, size);
  if (!memory)
    rs4gc_fail(in, RS4GC_NO_MEMORY);
  return memory;
}

void *rs4gc_new_entry(Reader *in, int kind, uintptr_t address) {
  Map *map = in->map;
  Entry *entry = rs4gc_reserve(in, &map->arena, kind == SITES ? sizeof(Site) : sizeof(Run));
  if (!entry)
    return NULL;
  *entry = (Entry){.next_in_map = map->entries[kind], .address = address};
  map->entries[kind] = entry;
  map->counts[kind]++;
  return entry;
}

void rs4gc_add_site(Reader *in, uintptr_t function, uintptr_t address, const Roots *roots) {
  Site *site = rs4gc_new_entry(in, SITES, address);
  if (!site)
    return;
  site->function = function;
  site->roots = roots;
}

const char *rs4gc_error_text(int error) {
  switch (error) {
  case RS4GC_OK:
    return "no error";
  case RS4GC_DAMAGED_MAP:
    return "a stack map is damaged";
  case RS4GC_UNKNOWN_VERSION:
    return "a stack map has a version that this library does not know";
  case RS4GC_UNSUPPORTED_ROOT:
    return "a root is not a pointer of 4 or 8 bytes in the frame, or its new address does not fit";
  case RS4GC_AMBIGUOUS_MAP:
    return "stack maps disagree about a function that is defined twice; use rs4gc stackmap --to=packed";
  case RS4GC_UNREADABLE_FILE:
    return "cannot read the section headers of a loaded file; use rs4gc stackmap --to=packed";
  case RS4GC_CANNOT_UNWIND:
    return "a frame has no unwind table; mark its function uwtable, or register a JIT's .eh_frame";
  case RS4GC_NO_MEMORY:
    return "out of memory";
  case RS4GC_NO_SUCH_MAP:
    return "no map was added from that address";
  default:
    return "unknown error";
  }
}
