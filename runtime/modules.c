// Keeps a map for each file that the dynamic loader has loaded.
//
// A file that fails to load keeps its error, and is tried again when the error matters: the
// loader lists a library before it has relocated it, so one thread can see another's dlopen half done.
#include "rs4gc_internal.h"

#include <dlfcn.h>

typedef struct Module {
  struct Module *next;
  Map *map; // whose arena holds this too
  Range extent, llvm_section;
  // These tell the file from another that is loaded at the same address later.
  uint64_t headers_hash, maps_hash;
  int error;
  bool is_opening; // so none of its code has run, and its error means nothing yet
} Module;

// How often the loader has added and removed a file.
typedef struct {
  unsigned long long adds, subs;
} Changes;

static Module *modules;
static Changes seen;
static int scan_error; // from a file that could not even be listed

static bool contains(Range range, uintptr_t address) { return address - range.start < range.size; }

static int add_to_hash(Range range, void *hash) {
  uint64_t sum = *(uint64_t *)hash;
  for (size_t i = 0; i < range.size; i += 8) {
    const uint8_t *bytes = (const uint8_t *)range.start + i;
    sum = (sum ^ (range.size - i < 8 ? field_at(bytes, range.size - i) : field_at(bytes, 8))) * 0x9e3779b97f4a7c15;
    sum ^= sum >> 32;
  }
  *(uint64_t *)hash = sum;
  return RS4GC_OK;
}

static uint64_t hash_headers(const LoadedFile *file) {
  uint64_t hash = file->dlpi_addr;
  add_to_hash((Range){(uintptr_t)file->dlpi_phdr, file->dlpi_phnum * sizeof(Elf64_Phdr)}, &hash);
  add_to_hash((Range){(uintptr_t)file->dlpi_name, strlen(file->dlpi_name)}, &hash);
  return hash;
}

static uint64_t hash_maps(const LoadedFile *file, Range llvm_section) {
  uint64_t hash = 0;
  bool has_packed = false;
  rs4gc_each_noted_section(file, add_to_hash, &hash, &has_packed);
  if (rs4gc_is_loaded(file, llvm_section))
    add_to_hash(llvm_section, &hash);
  return hash;
}

static Range extent_of(const LoadedFile *file) {
  uintptr_t start = UINTPTR_MAX, end = 0;
  for (const Elf64_Phdr *segment = file->dlpi_phdr; segment < file->dlpi_phdr + file->dlpi_phnum; segment++) {
    if (segment->p_type == PT_LOAD) {
      start = segment->p_vaddr < start ? segment->p_vaddr : start;
      end = segment->p_vaddr + segment->p_memsz;
    }
  }
  return (Range){file->dlpi_addr + start, end - start};
}

static const Module *module_at(uintptr_t address) {
  const Module *module = modules;
  while (module && !contains(module->extent, address))
    module = module->next;
  return module;
}

// A global may be another file's, which has taken over its symbol.
static bool is_in_some_file(const Run *run) {
  const Module *module = module_at(run->entry.address);
  uint64_t room = module ? module->extent.start + module->extent.size - run->entry.address : 0;
  return room >= run->size && run->count <= (room - run->size) / run->stride + 1;
}

static int check_addresses(const Module *module) {
  for (const Entry *site = module->map->entries[SITES]; site; site = site->next_in_map) {
    if (!contains(module->extent, site->address - 1))
      return RS4GC_DAMAGED_MAP;
  }
  // Before they are relocated, the addresses of globals may look right.
  for (const Entry *run = module->map->entries[RUNS]; run; run = run->next_in_map) {
    if (module->is_opening || !is_in_some_file((const Run *)run))
      return RS4GC_DAMAGED_MAP;
  }
  return RS4GC_OK;
}

// From 2.35 on, glibc knows a library by its address only once it has relocated it.
static bool is_opening(const LoadedFile *file) {
#ifdef DLFO_EH_SEGMENT_TYPE
  struct dl_find_object found;
  return file->dlpi_name[0] && _dl_find_object((void *)extent_of(file).start, &found) != 0;
#else
  (void)file;
  return false;
#endif
}

static int read_section(Range section, void *map) { return rs4gc_read_section(map, (const void *)section.start, section.size); }

static int load(Module *module, const LoadedFile *file) {
  bool has_packed = false;
  LlvmSections llvm;
  bool is_readable = rs4gc_find_llvm_sections(file, &llvm);
  module->is_opening = is_opening(file);
  module->llvm_section = llvm.map;
  int error = rs4gc_each_noted_section(file, read_section, module->map, &has_packed);
  if (!error)
    error = rs4gc_read_llvm_section(module->map, file, &llvm);
  if (!error)
    error = check_addresses(module);
  if (!error)
    error = rs4gc_register(module->map);
  if (error) {
    module->map->entries[SITES] = module->map->entries[RUNS] = NULL;
    return error;
  }
  module->maps_hash = hash_maps(file, llvm.map);
  return is_readable || has_packed ? RS4GC_OK : RS4GC_UNREADABLE_FILE;
}

static Module **link_to(const LoadedFile *file) {
  uint64_t hash = hash_headers(file);
  Module **link = &modules;
  while (*link && (*link)->headers_hash != hash)
    link = &(*link)->next;
  return link;
}

static int load_if_new(LoadedFile *file, size_t size, void *unused) {
  (void)size, (void)unused;
  Module **link = link_to(file);
  if (*link)
    return 0;
  Map *map = rs4gc_new_map();
  if (!map) {
    scan_error = RS4GC_NO_MEMORY;
    return 0;
  }
  Module *module = rs4gc_allocate(&map->arena, sizeof *module); // the first block has room
  *module = (Module){.map = map, .extent = extent_of(file), .headers_hash = hash_headers(file)};
  *link = module;
  module->error = load(module, file);
  return 0;
}

static Changes changes_of(const LoadedFile *file) { return (Changes){file->dlpi_adds, file->dlpi_subs}; }

static bool is_current(Changes now) { return now.adds == seen.adds && now.subs == seen.subs; }

typedef struct {
  Module *kept, **end;
} Survivors;

// Moves a module that is still right, and had no error, to the survivors.
static int keep_if_unchanged(LoadedFile *file, size_t size, void *context) {
  (void)size;
  Survivors *survivors = context;
  Module **link = link_to(file), *module = *link;
  if (!module || module->error)
    return 0;
  bool may_be_replaced = file->dlpi_subs != seen.subs && file->dlpi_adds != seen.adds;
  if (may_be_replaced && hash_maps(file, module->llvm_section) != module->maps_hash)
    return 0;
  *link = module->next;
  module->next = NULL;
  *survivors->end = module;
  survivors->end = &module->next;
  return 0;
}

// The old go first, since the new may be at their addresses.
static void scan(Changes now) {
  Survivors survivors = {.end = &survivors.kept};
  dl_iterate_phdr(keep_if_unchanged, &survivors);
  for (Module *module = modules, *next; module; module = next) {
    next = module->next;
    rs4gc_unregister(module->map);
    rs4gc_release(module->map->arena);
  }
  modules = survivors.kept;
  seen = now;
  scan_error = RS4GC_OK;
  dl_iterate_phdr(load_if_new, NULL);
}

static int first_error(int but) {
  for (const Module *module = modules; module; module = module->next) {
    if (module->error && module->error != but && !module->is_opening)
      return module->error;
  }
  return scan_error;
}

static bool has_failures(void) {
  const Module *module = modules;
  while (module && !module->error)
    module = module->next;
  return module || scan_error;
}

typedef struct {
  RunVisitor visit; // or null
  void *context;
  int error;
} Update;

// This runs as a visit of the first file, since the loader neither lists nor unmaps a file during a visit.
static int update_during_visit(LoadedFile *file, size_t size, void *context) {
  (void)size;
  Update *update = context;
  if (!is_current(changes_of(file)) || has_failures())
    scan(changes_of(file));
  update->error = first_error(update->visit ? RS4GC_UNREADABLE_FILE : RS4GC_OK); // globals are found without the file
  if (update->visit && !update->error)
    update->error = rs4gc_each_run(update->visit, update->context);
  return 1;
}

static int update_maps(Update update) {
  rs4gc_lock_to_write();
  dl_iterate_phdr(update_during_visit, &update);
  rs4gc_unlock();
  return update.error;
}

int rs4gc_load_maps(void) { return update_maps((Update){0}); }

int rs4gc_visit_globals(RunVisitor visit, void *context) { return update_maps((Update){.visit = visit, .context = context}); }

static int note_changes(LoadedFile *file, size_t size, void *changes) {
  (void)size;
  *(Changes *)changes = changes_of(file);
  return 1; // every file has the same
}

void rs4gc_follow_loader(void) {
  Changes now = {0};
  dl_iterate_phdr(note_changes, &now);
  rs4gc_lock_to_read();
  bool has_changed = !is_current(now);
  rs4gc_unlock();
  if (has_changed)
    rs4gc_load_maps();
}

int rs4gc_error_at(uintptr_t address) {
  const Module *module = module_at(address);
  return module ? module->error : scan_error;
}
