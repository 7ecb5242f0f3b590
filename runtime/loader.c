// Finds the loaded files without the dynamic loader's lock, wherever that can be done. The files that came
// with the program stay to its end, so they are listed once. glibc finds any other by its address, from 2.35 on.
#include "rs4gc_files.h"

#if defined(__linux__)

#include <dlfcn.h>
#include <sys/auxv.h>

typedef struct {
  Arena arena;
  Vector files;
  const struct r_debug *debug; // the loader's own list, if the program is dynamic
} Permanent;

static _Atomic(Permanent *) listed;

Range rs4gc_span_of(const LoadedFile *file, uint32_t type, uint32_t flags) {
  uintptr_t start = UINTPTR_MAX, end = 0;
  for (const Segment *segment = file->segments; segment < file->segments + file->segment_count; segment++) {
    Range range = range_of(file, segment);
    if (segment->p_type == type && (segment->p_flags & flags) == flags) {
      start = range.start < start ? range.start : start;
      end = range.start + range.size > end ? range.start + range.size : end;
    }
  }
  return end ? (Range){start, end - start} : (Range){0};
}

bool rs4gc_is_loaded(const LoadedFile *file, Range range) {
  for (const Segment *segment = file->segments; segment < file->segments + file->segment_count; segment++) {
    uintptr_t offset = range.start - range_of(file, segment).start;
    if (segment->p_type == PT_LOAD && offset <= segment->p_memsz && range.size <= segment->p_memsz - offset)
      return true;
  }
  return false;
}

static LoadedFile describe(uintptr_t bias, const char *path, const Segment *segments, size_t count) {
  LoadedFile file = {bias, path ? path : "", segments, count, {0}, false};
  file.extent = rs4gc_span_of(&file, PT_LOAD, 0);
  return file;
}

typedef struct {
  FileVisitor visit;
  void *context;
} Visit;

static int visit_info(struct dl_phdr_info *info, size_t size, void *context) {
  (void)size;
  const Visit *visit = context;
  LoadedFile file = describe(info->dlpi_addr, info->dlpi_name, info->dlpi_phdr, info->dlpi_phnum);
  return visit->visit(&file, visit->context);
}

// Takes the loader's lock.
static int ask_loader(FileVisitor visit, void *context) { return dl_iterate_phdr(visit_info, &(Visit){visit, context}); }

typedef struct {
  HeldAction run;
  void *context;
  int error;
} Action;

static int act_during_visit(struct dl_phdr_info *first, size_t size, void *context) {
  (void)size;
  Action *action = context;
  action->error = action->run((Hold){true, first->dlpi_adds}, action->context);
  return 1;
}

// The loader neither lists nor unmaps a file during a visit.
static int with_loader_locked(HeldAction run, void *context) {
  Action action = {run, context, RS4GC_OK};
  dl_iterate_phdr(act_during_visit, &action);
  return action.error;
}

// ---- The permanent files ----

// Returns the first dynamic entry with a tag, after another or from the start; or null.
static const DynamicEntry *next_entry(const LoadedFile *file, const DynamicEntry *after, int64_t tag) {
  const DynamicEntry *entry = after ? after + 1 : (const DynamicEntry *)rs4gc_span_of(file, PT_DYNAMIC, 0).start;
  while (entry && entry->d_tag != DT_NULL && entry->d_tag != tag)
    entry++;
  return entry && entry->d_tag == tag ? entry : NULL;
}

static const char *base_name(const char *path) {
  const char *slash = strrchr(path, '/');
  return slash ? slash + 1 : path;
}

// Returns the length of the shortest start of the list that has all that a file needs.
static size_t reach_of(const LoadedFile *file, const LoadedFile *files, size_t count) {
  const DynamicEntry *table = next_entry(file, NULL, DT_STRTAB);
  if (!table)
    return 0;
  uintptr_t names = table->d_un.d_ptr + (contains(file->extent, table->d_un.d_ptr) ? 0 : file->bias); // glibc relocates it
  size_t reach = 0;
  for (const DynamicEntry *needed = NULL; (needed = next_entry(file, needed, DT_NEEDED));) {
    const char *name = base_name((const char *)(names + needed->d_un.d_val));
    size_t i = 0;
    while (i < count && strcmp(base_name(files[i].path), name) != 0)
      i++;
    reach = i < count && i >= reach ? i + 1 : reach;
  }
  return reach;
}

static int add_file(const LoadedFile *file, void *context) {
  Permanent *permanent = context;
  return !append(&permanent->arena, &permanent->files, file, sizeof *file);
}

// The loader lists the program, what that needs, and only then what dlopen has loaded.
static int list_permanent(Hold hold, void *context) {
  (void)hold;
  Permanent *permanent = context;
  if (ask_loader(add_file, permanent) != 0 || permanent->files.count == 0)
    return RS4GC_NO_MEMORY;
  LoadedFile *files = permanent->files.at;
  size_t count = 1;
  for (size_t i = 0; i < permanent->files.count; i++) {
    if (files[i].extent.start == getauxval(AT_BASE) || files[i].extent.start == getauxval(AT_SYSINFO_EHDR))
      count = i + 1;
  }
  for (size_t i = 0; i < count; i++) {
    size_t reach = reach_of(&files[i], files, permanent->files.count);
    count = reach > count ? reach : count;
    files[i].is_permanent = true;
  }
  permanent->files.count = count;
  const DynamicEntry *debug = next_entry(&files[0], NULL, DT_DEBUG);
  permanent->debug = debug ? (const struct r_debug *)debug->d_un.d_ptr : NULL;
  return RS4GC_OK;
}

// Without memory, no file counts as permanent.
static const Permanent *permanent_files(void) {
  static const Permanent none;
  Permanent *fresh = listed ? NULL : rs4gc_allocate_owner(sizeof *fresh);
  if (fresh && (with_loader_locked(list_permanent, fresh) || !atomic_compare_exchange_strong(&listed, &(Permanent *){NULL}, fresh)))
    rs4gc_release(fresh->arena);
  return listed ? listed : &none;
}

// No thread has been stopped yet. An earlier constructor that walks gets the list made for it.
__attribute__((constructor)) static void list_early(void) { permanent_files(); }

static const LoadedFile *permanent_at(uintptr_t address) {
  const Vector *files = &permanent_files()->files;
  for (size_t i = 0; i < files->count; i++) {
    if (contains(((const LoadedFile *)files->at)[i].extent, address))
      return (const LoadedFile *)files->at + i;
  }
  return NULL;
}

// From glibc 2.35 on, the lists of the namespaces that dlmopen has made follow the program's.
static const struct r_debug *next_namespace(const struct r_debug *debug) {
#ifdef DLFO_EH_SEGMENT_TYPE
  return debug && debug->r_version >= 2 ? (const struct r_debug *)((const struct r_debug_extended *)debug)->r_next : NULL;
#else
  (void)debug;
  return NULL;
#endif
}

static bool is_static(const Permanent *permanent) {
  return permanent->files.count > 0 && rs4gc_span_of(permanent->files.at, PT_DYNAMIC, 0).size == 0;
}

// Returns the start of the loader's list, or null. A static program has one too, since glibc lets it open libraries.
static const struct link_map *first_link(const Permanent *permanent) {
  if (permanent->debug)
    return permanent->debug->r_map;
#ifdef DLFO_EH_SEGMENT_TYPE
  struct dl_find_object found;
  if (is_static(permanent) && _dl_find_object((void *)getauxval(AT_ENTRY), &found) == 0)
    return found.dlfo_link_map;
#endif
  return NULL;
}

// This reads only the links of permanent files, which are never freed.
__attribute__((no_sanitize("thread"))) bool rs4gc_may_have_opened(void) {
  const Permanent *permanent = permanent_files();
#ifndef __GLIBC__
  if (is_static(permanent))
    return false;
#endif
  const struct link_map *link = first_link(permanent);
  if (!link)
    return true;
  for (size_t i = 0; link && i < permanent->files.count; i++)
    link = link->l_next;
  return link || next_namespace(permanent->debug);
}

bool rs4gc_is_in_loader(uintptr_t address) {
  const LoadedFile *file = permanent_at(address);
  const struct r_debug *debug = permanent_files()->debug;
  return file && debug && file->bias == debug->r_ldbase;
}

// ---- Any file ----

typedef struct {
  uintptr_t address;
  LoadedFile *found;
} Search;

static int take_if_there(const LoadedFile *file, void *context) {
  const Search *search = context;
  *search->found = *file;
  return contains(file->extent, search->address);
}

bool rs4gc_find_loaded(uintptr_t address, LoadedFile *file) {
  const LoadedFile *permanent = permanent_at(address);
  if (permanent)
    *file = *permanent;
  if (permanent || !rs4gc_may_have_opened())
    return permanent != NULL;
#ifdef DLFO_EH_SEGMENT_TYPE
  struct dl_find_object found;
  if (_dl_find_object((void *)address, &found) != 0)
    return false;
  const FileHeader *header = found.dlfo_map_start;
  if (memcmp(header->e_ident, ELFMAG, SELFMAG) == 0 && header->e_phoff == sizeof *header) {
    *file = describe(found.dlfo_link_map->l_addr, found.dlfo_link_map->l_name, (const Segment *)(header + 1), header->e_phnum);
    return true;
  }
#endif
  return ask_loader(take_if_there, &(Search){address, file}) != 0;
}

// The loader lists a library before it has relocated it, and finds it by address only after.
static bool is_opening(const LoadedFile *file) {
#ifdef DLFO_EH_SEGMENT_TYPE
  struct dl_find_object found;
  return _dl_find_object((void *)file->extent.start, &found) != 0;
#else
  (void)file;
  return false;
#endif
}

static int visit_if_opened(const LoadedFile *file, void *context) {
  const Visit *visit = context;
  return permanent_at(file->extent.start) || is_opening(file) ? RS4GC_OK : visit->visit(file, visit->context);
}

// dl_iterate_phdr shows only its caller's namespace.
static int visit_other_namespaces(Visit *visit) {
  int error = RS4GC_OK;
  for (const struct r_debug *space = permanent_files()->debug; !error && (space = next_namespace(space));) {
    LoadedFile file;
    for (const struct link_map *link = space->r_map; link && !error; link = link->l_next)
      error = rs4gc_find_loaded((uintptr_t)link->l_ld, &file) ? visit_if_opened(&file, visit) : RS4GC_OK;
  }
  return error;
}

int rs4gc_each_loaded(Hold hold, FileVisitor visit, void *context) {
  const Vector *files = &permanent_files()->files;
  int error = RS4GC_OK;
  for (size_t i = 0; i < files->count && !error; i++)
    error = visit((const LoadedFile *)files->at + i, context);
  if (error || !hold.is_locked)
    return error;
  error = ask_loader(visit_if_opened, &(Visit){visit, context});
  return error ? error : visit_other_namespaces(&(Visit){visit, context});
}

int rs4gc_hold_files(HeldAction action, void *context) {
  return rs4gc_may_have_opened() ? with_loader_locked(action, context) : action((Hold){0}, context);
}

#endif
