// Hash tables of every safepoint and global, by address, and the maps that JITs add to them.
#include "rs4gc_internal.h"

#include <pthread.h>

enum { FEWEST_BUCKET_BITS = 8 };

// Several entries may have one address.
typedef struct {
  Arena arena;
  Entry **buckets;
  int bits;
  size_t count;
} Index;

static pthread_rwlock_t lock = PTHREAD_RWLOCK_INITIALIZER;
static Index indexes[ENTRY_KINDS], added_maps;

void rs4gc_lock_to_read(void) { pthread_rwlock_rdlock(&lock); }
void rs4gc_lock_to_write(void) { pthread_rwlock_wrlock(&lock); }
void rs4gc_unlock(void) { pthread_rwlock_unlock(&lock); }

static size_t bucket_count(const Index *index) { return index->buckets ? (size_t)1 << index->bits : 0; }

static Entry **bucket(const Index *index, uintptr_t address) {
  return &index->buckets[address * 0x9e3779b97f4a7c15 >> (64 - index->bits)];
}

static Entry *find(const Index *index, uintptr_t address) {
  Entry *entry = index->buckets ? *bucket(index, address) : NULL;
  while (entry && entry->address != address)
    entry = entry->next_in_bucket;
  return entry;
}

static void insert(Index *index, Entry *entry) {
  Entry **head = bucket(index, entry->address);
  entry->next_in_bucket = *head;
  *head = entry;
  index->count++;
}

// Does nothing if the entry is not there.
static void erase(Index *index, const Entry *entry) {
  Entry **link = bucket(index, entry->address);
  while (*link && *link != entry)
    link = &(*link)->next_in_bucket;
  if (!*link)
    return;
  *link = entry->next_in_bucket;
  index->count--;
}

static bool make_room(Index *index, size_t more) {
  if (index->count + more <= bucket_count(index))
    return true;
  Index larger = {.bits = FEWEST_BUCKET_BITS};
  while ((size_t)1 << larger.bits < index->count + more)
    larger.bits++;
  larger.buckets = (Entry **)rs4gc_allocate(&larger.arena, sizeof(Entry *) << larger.bits);
  if (!larger.buckets)
    return false;
  for (size_t i = 0; i < bucket_count(index); i++) {
    for (Entry *entry = index->buckets[i], *next; entry; entry = next) {
      next = entry->next_in_bucket;
      insert(&larger, entry);
    }
  }
  rs4gc_release(index->arena);
  *index = larger;
  return true;
}

const Entry *rs4gc_find(int kind, uintptr_t address) { return find(&indexes[kind], address); }

static bool same_roots(const Site *a, const Site *b) {
  return a->roots->count == b->roots->count && memcmp(a->roots->at, b->roots->at, a->roots->count * sizeof(Root)) == 0;
}

int rs4gc_register(Map *map) {
  if (!make_room(&indexes[SITES], map->counts[SITES]) || !make_room(&indexes[RUNS], map->counts[RUNS]))
    return RS4GC_NO_MEMORY;
  for (int kind = 0; kind < ENTRY_KINDS; kind++) {
    for (Entry *entry = map->entries[kind]; entry; entry = entry->next_in_map) {
      // LLVM's map keeps the records of every copy of a function, all at the address of the one that was linked.
      const Entry *other = kind == SITES ? rs4gc_find(SITES, entry->address) : NULL;
      if (other && !same_roots((const Site *)other, (const Site *)entry)) {
        rs4gc_unregister(map);
        return RS4GC_AMBIGUOUS_MAP;
      }
      insert(&indexes[kind], entry);
    }
  }
  return RS4GC_OK;
}

void rs4gc_unregister(Map *map) {
  for (int kind = 0; kind < ENTRY_KINDS; kind++) {
    for (const Entry *entry = map->entries[kind]; entry; entry = entry->next_in_map)
      erase(&indexes[kind], entry);
  }
}

int rs4gc_each_run(RunVisitor visit, void *context) {
  const Index *runs = &indexes[RUNS];
  int error = RS4GC_OK;
  for (size_t i = 0; i < bucket_count(runs); i++) {
    for (const Entry *entry = runs->buckets[i]; entry && !error; entry = entry->next_in_bucket) {
      // Each module that defines a weak global lists it.
      if (find(runs, entry->address) == entry)
        error = visit((const Run *)entry, context);
    }
  }
  return error;
}

static int register_added(Map *map) {
  if (!make_room(&added_maps, 1))
    return RS4GC_NO_MEMORY;
  int error = rs4gc_register(map);
  if (!error)
    insert(&added_maps, &map->entry);
  return error;
}

int rs4gc_add_map(const void *section, size_t size) {
  Map *map = rs4gc_new_map();
  if (!map)
    return RS4GC_NO_MEMORY;
  map->entry.address = (uintptr_t)section;
  int error = rs4gc_read_section(map, section, size);
  if (!error) {
    // The code may be where a closed library was.
    rs4gc_follow_loader();
    rs4gc_lock_to_write();
    error = register_added(map);
    rs4gc_unlock();
  }
  if (error)
    rs4gc_release(map->arena);
  return error;
}

int rs4gc_remove_map(const void *section) {
  rs4gc_lock_to_write();
  Map *map = (Map *)find(&added_maps, (uintptr_t)section);
  if (map) {
    erase(&added_maps, &map->entry);
    rs4gc_unregister(map);
  }
  rs4gc_unlock();
  if (!map)
    return RS4GC_NO_SUCH_MAP;
  rs4gc_release(map->arena);
  return RS4GC_OK;
}
