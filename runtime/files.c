// Reads each loaded file when it is first needed, and keeps the result until another file takes its place.
#include "rs4gc_files.h"

#if defined(__linux__)

// A place in the list is never freed, but emptied and used again. Two threads that read
// one file at once may both list it, which does no harm.
typedef struct Place {
  Arena arena;
  struct Place *next;
  _Atomic(File *) file;
} Place;

static _Atomic(Place *) places;

// Before glibc 2.35, only its addresses show that another thread's dlopen has yet to relocate a table.
static int read_tables(const File *file, Globals *globals) {
  int error = RS4GC_OK;
  for (size_t i = 0; i < file->tables.count && !error; i++)
    error = rs4gc_read_globals(globals, ((const Range *)file->tables.at)[i]);
  for (size_t i = 0; i < globals->variables.count && !error; i++) {
    uintptr_t address = ((const Variable *)globals->variables.at)[i].memory.start;
    if (!contains(file->extent, address) && !rs4gc_find_loaded(address, &(LoadedFile){0}))
      error = RS4GC_DAMAGED_MAP;
  }
  return error;
}

static int read_file(File *file, const LoadedFile *loaded) {
  Sections sections;
  Globals globals = {0};
  int error = rs4gc_find_sections(loaded, &file->arena, &sections);
  file->tables = sections.of_kind[GLOBALS];
  // Notes that lead to linked frames are as good as those that lead to a packed map.
  if (!error)
    error = read_tables(file, &globals);
  else if (error == RS4GC_UNREADABLE_FILE && read_tables(file, &globals) == RS4GC_OK && globals.has_linked_frames)
    error = RS4GC_OK;
#if READS_MAPS
  if (!error)
    error = rs4gc_read_code(file, loaded, &sections, &globals);
#endif
  rs4gc_release(globals.arena);
  return error;
}

static bool enlist(File *file) {
  for (Place *place = places; place; place = place->next) {
    if (!place->file && atomic_compare_exchange_strong(&place->file, &(File *){NULL}, file))
      return true;
  }
  Place *place = rs4gc_allocate_owner(sizeof *place);
  if (!place)
    return false;
  place->file = file;
  Place *first = places;
  do
    place->next = first;
  while (!atomic_compare_exchange_weak(&places, &first, place));
  return true;
}

static void drop(Place *place, File *file) {
  if (atomic_compare_exchange_strong(&place->file, &file, NULL))
    rs4gc_retire(file->arena);
}

static bool overlap(Range a, Range b) { return contains(a, b.start) || contains(b, a.start); }

// Returns null if there is no memory. A file that failed is read again, unless the caller can bear its error.
static File *file_for(const LoadedFile *loaded, int bearable) {
  uint64_t fingerprint = loaded->is_permanent ? 0 : rs4gc_fingerprint(loaded);
  for (Place *place = places; place; place = place->next) {
    File *file = place->file;
    if (!file || !overlap(file->extent, loaded->extent))
      continue;
    if (file->extent.start == loaded->extent.start && file->fingerprint == fingerprint && (!file->error || file->error == bearable))
      return file;
    drop(place, file);
  }
  File *file = rs4gc_allocate_owner(sizeof *file);
  if (!file)
    return NULL;
  file->extent = loaded->extent;
  file->is_permanent = loaded->is_permanent;
  file->fingerprint = fingerprint;
  file->error = read_file(file, loaded);
  if (enlist(file))
    return file;
  rs4gc_release(file->arena);
  return NULL;
}

int rs4gc_file_at(uintptr_t address, const File **file) {
  LoadedFile loaded;
  *file = NULL;
  if (!rs4gc_find_loaded(address, &loaded))
    return RS4GC_OK;
  const File *found = file_for(&loaded, RS4GC_OK);
  if (!found || found->error)
    return found ? found->error : RS4GC_NO_MEMORY;
  *file = found;
  return RS4GC_OK;
}

// Goes on after an error, since the next file may be gone from the disk by the time that a walk needs it.
static int load_file(const LoadedFile *loaded, void *first_error) {
  const File *file = file_for(loaded, RS4GC_OK);
  if (!*(int *)first_error)
    *(int *)first_error = file ? file->error : RS4GC_NO_MEMORY;
  return RS4GC_OK;
}

// Drops the files that have been closed, too.
static int load_files(Hold hold, void *first_error) {
  for (Place *place = places; place; place = place->next) {
    File *file = place->file;
    if (file && !file->is_permanent && !(hold.is_locked && rs4gc_find_loaded(file->extent.start, &(LoadedFile){0})))
      drop(place, file);
  }
  return rs4gc_each_loaded(hold, load_file, first_error);
}

int rs4gc_load_maps(void) {
  int error = RS4GC_OK;
  rs4gc_begin_reading();
  rs4gc_hold_files(load_files, &error);
  rs4gc_end_reading();
  return error;
}

typedef struct {
  Hold hold;
  TableVisitor visit;
  void *context;
} Tables;

static int visit_tables(const LoadedFile *loaded, void *context) {
  const Tables *tables = context;
  const File *file = file_for(loaded, RS4GC_UNREADABLE_FILE);
  if (!file)
    return RS4GC_NO_MEMORY;
  int error = file->error == RS4GC_UNREADABLE_FILE ? RS4GC_OK : file->error;
  // The same library, opened again, may refer to globals that are elsewhere now.
  uint64_t serial = loaded->is_permanent ? 0 : tables->hold.openings;
  for (size_t i = 0; i < file->tables.count && !error; i++)
    error = tables->visit(((const Range *)file->tables.at)[i], serial, tables->context);
  return error;
}

int rs4gc_each_loaded_table(Hold hold, TableVisitor visit, void *context) {
  return rs4gc_each_loaded(hold, visit_tables, &(Tables){hold, visit, context});
}

#endif
