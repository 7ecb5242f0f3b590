// What JITs add. Tables of globals are kept here, in a list that is read without a lock.
#include "rs4gc_core.h"

#if READS_MAPS
#define note_linked_frames() rs4gc_note_linked_frames()
#else
#define note_linked_frames() (void)0
#define rs4gc_add_stack_map(section, is_packed) RS4GC_CANNOT_UNWIND
#define rs4gc_remove_stack_map(section) RS4GC_NO_SUCH_MAP
#endif

typedef struct Added {
  Arena arena;
  _Atomic(struct Added *) next;
  uintptr_t section;
  Range copy;
  uint64_t serial;
} Added;

static _Atomic(Added *) tables;
static atomic_int is_changing, holders;

static void begin_change(void) {
  while (atomic_exchange(&is_changing, 1))
    rs4gc_let_others_run();
}

static void end_change(void) { is_changing = 0; }

#if defined(__unix__) || defined(__APPLE__)
#include <pthread.h>

static void forget_other_threads(void) {
  holders = 0;
  end_change();
}

__attribute__((constructor)) static void prepare_for_fork(void) { pthread_atfork(begin_change, end_change, forget_other_threads); }
#endif

void rs4gc_hold_added_tables(bool holds) { holders += holds ? 1 : -1; }

int rs4gc_each_added_table(TableVisitor visit, void *context) {
  int error = RS4GC_OK;
  for (const Added *added = tables; added && !error; added = added->next)
    error = visit(added->copy, added->serial, context);
  return error;
}

static int add_tables(Range section) {
  static uint64_t last_serial;
  Globals globals = {0};
  int error = rs4gc_read_globals(&globals, section);
  rs4gc_release(globals.arena);
  if (error)
    return error;
  if (globals.has_linked_frames)
    note_linked_frames();
  Added *added = rs4gc_allocate_owner(sizeof *added + section.size);
  if (!added)
    return RS4GC_NO_MEMORY;
  added->section = section.start;
  added->copy = (Range){(uintptr_t)(added + 1), section.size};
  if (section.size > 0)
    memcpy(added + 1, (const void *)section.start, section.size);
  begin_change();
  added->serial = ++last_serial;
  added->next = tables;
  tables = added;
  end_change();
  return RS4GC_OK;
}

static int remove_tables(uintptr_t section) {
  begin_change();
  _Atomic(Added *) *link = &tables;
  Added *added;
  while ((added = *link) && added->section != section)
    link = &added->next;
  if (added)
    *link = added->next;
  end_change();
  if (!added)
    return RS4GC_NO_SUCH_MAP;
  // The caller may free the globals next.
  while (holders > 0)
    rs4gc_let_others_run();
  rs4gc_release(added->arena);
  return RS4GC_OK;
}

int rs4gc_add_map(const void *section, size_t size) {
  Range range = {(uintptr_t)section, size};
  // Each format starts with its version. The second byte tells them apart.
  uint8_t kind = size > 1 ? ((const uint8_t *)section)[1] : 0;
  return kind == 'G' || size == 0 ? add_tables(range) : rs4gc_add_stack_map(range, kind != 0);
}

int rs4gc_remove_map(const void *section) {
  int error = rs4gc_remove_stack_map((uintptr_t)section);
  return error ? remove_tables((uintptr_t)section) : RS4GC_OK;
}
