// The stack maps that JITs add. They share one index, since their code may lie anywhere. Adding and
// removing take a lock, and walks do not.
#include "rs4gc_maps.h"

#if READS_MAPS

#include <pthread.h>

typedef struct {
  Map map;      // whose arena holds this too
  Site section; // with SECTION_TAG
} Added;

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static Arena index_arena;
static size_t live, room; // how many are in the index, and how many more may be inserted

static _Atomic(Index *) sites;

static void take_lock(void) { pthread_mutex_lock(&lock); }
static void drop_lock(void) { pthread_mutex_unlock(&lock); }

__attribute__((constructor)) static void prepare_for_fork(void) { pthread_atfork(take_lock, drop_lock, drop_lock); }

const Index *rs4gc_added_sites(void) { return sites; }

static Site *find_tagged(uintptr_t address, uintptr_t tag) {
  const Index *index = sites;
  return index && address < SECTION_TAG ? find(index, address | tag) : NULL;
}

Site *rs4gc_added_site(uintptr_t return_address) { return find_tagged(return_address, 0); }

const Function *rs4gc_added_function(uintptr_t start) { return (const Function *)find_tagged(start, FUNCTION_TAG); }

static bool make_room(size_t more) {
  if (more <= room)
    return true;
  Arena arena = {0};
  size_t total = 2 * live + more;
  Index *larger = rs4gc_new_index(&arena, total);
  if (!larger)
    return false;
  if (sites)
    rs4gc_copy_index(larger, sites);
  if (atomic_exchange(&sites, larger))
    rs4gc_retire(index_arena);
  index_arena = arena;
  room = total - live;
  return true;
}

static size_t entries_of(const Added *added) { return 1 + added->map.functions.count + added->map.site_count; }

static void withdraw(Added *added) {
  for (size_t f = 0; f < added->map.functions.count; f++) {
    const Function *function = function_at(&added->map, f);
    rs4gc_erase(sites, &function->start);
    for (size_t i = 0; i < function->count; i++)
      rs4gc_erase(sites, &function->sites[i]);
  }
  rs4gc_erase(sites, &added->section);
  live -= entries_of(added);
}

static int insert_function(Function *function) {
  rs4gc_insert(sites, &function->start);
  for (Site *site = function->sites; site < function->sites + function->count; site++) {
    const Site *other = find(sites, site->key);
    if (other && !rs4gc_same_roots(other->roots, site->roots))
      return RS4GC_AMBIGUOUS_MAP;
    rs4gc_insert(sites, site);
  }
  return RS4GC_OK;
}

static int publish(Added *added) {
  size_t count = entries_of(added);
  if (!make_room(count))
    return RS4GC_NO_MEMORY;
  live += count;
  room -= count;
  rs4gc_insert(sites, &added->section);
  int error = RS4GC_OK;
  for (size_t i = 0; i < added->map.functions.count && !error; i++)
    error = insert_function(function_at(&added->map, i));
  if (error)
    withdraw(added);
  return error;
}

int rs4gc_add_stack_map(Range section, bool is_packed) {
  Added *added = rs4gc_allocate_owner(sizeof *added);
  if (!added)
    return RS4GC_NO_MEMORY;
  added->section.key = section.start | SECTION_TAG;
  int error = rs4gc_read_maps(&added->map, is_packed ? PACKED_MAP : LLVM_MAP, &section, 1);
  // Asking the system's unwinder now spares the walks its lock.
  for (size_t i = 0; i < added->map.functions.count && !error; i++)
    function_at(&added->map, i)->fde = rs4gc_registered_fde(function_at(&added->map, i)->sites[0].key - 1);
  rs4gc_begin_reading();
  if (!error) {
    take_lock();
    error = publish(added);
    drop_lock();
  }
  if (error)
    rs4gc_retire(added->map.arena);
  rs4gc_end_reading();
  return error;
}

int rs4gc_remove_stack_map(uintptr_t section) {
  take_lock();
  Site *found = find_tagged(section, SECTION_TAG);
  Added *added = found ? (Added *)((char *)found - offsetof(Added, section)) : NULL;
  if (added)
    withdraw(added);
  drop_lock();
  if (!added)
    return RS4GC_NO_SUCH_MAP;
  rs4gc_begin_reading();
  rs4gc_retire(added->map.arena);
  rs4gc_end_reading();
  return RS4GC_OK;
}

#endif
