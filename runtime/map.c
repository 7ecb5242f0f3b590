#include "rs4gc_maps.h"

#if READS_MAPS

// Each module with frame records refers to this, so that it cannot be linked with a runtime that would not see them.
// It is weak because such a runtime may define it too.
__attribute__((weak)) const char rs4gc_reads_frame_records = 1;

int rs4gc_read_maps(Map *map, SectionKind kind, const Range *sections, size_t count) {
  Reader reader = {.map = map};
  if (kind == PACKED_MAP)
    rs4gc_read_packed_map(&reader, sections, count);
  for (size_t i = 0; kind == LLVM_MAP && i < count && !reader.in.error; i++)
    rs4gc_read_llvm_maps(&reader, sections[i]);
  rs4gc_release(reader.scratch);
  return reader.in.error;
}

// ---- Searching a map. Sorting its functions costs far less than hashing its sites, most of which no walk will meet ----

static uint64_t start_of(const void *element) { return (*(Function *const *)element)->start.function; }

// Returns how many functions start at or below an address.
static size_t count_up_to(const Map *map, uintptr_t address) {
  return count_at_most(map->functions, sizeof(Function *), address, start_of);
}

static uint64_t key_of(const void *site) { return ((const Site *)site)->key; }

bool rs4gc_has_function(const Map *map, uintptr_t start) {
  size_t count = count_up_to(map, start);
  return count > 0 && function_at(map, count - 1)->start.function == start;
}

// LLVM's map keeps the records of every copy of a function, all at the address of the one that was linked.
int rs4gc_search_map(const Map *map, uintptr_t return_address, Site **found) {
  *found = NULL;
  size_t end = count_up_to(map, return_address - 1);
  for (size_t i = end; i > 0 && function_at(map, i - 1)->start.function == function_at(map, end - 1)->start.function; i--) {
    Function *copy = function_at(map, i - 1);
    size_t count = count_at_most((Vector){copy->sites, copy->count, 0}, sizeof(Site), return_address, key_of);
    if (count == 0 || copy->sites[count - 1].key != return_address)
      continue;
    if (*found && !rs4gc_same_roots((*found)->roots, copy->sites[count - 1].roots))
      return RS4GC_AMBIGUOUS_MAP;
    *found = &copy->sites[count - 1];
  }
  return RS4GC_OK;
}

int rs4gc_sort_map(Map *map, Range code) {
  sort(map->functions, sizeof(Function *), (void *)&(Function *){NULL}, start_of);
  int error = RS4GC_OK;
  for (size_t i = 0; i < map->functions.count && !error; i++) {
    const Function *function = function_at(map, i);
    uintptr_t start = function->start.function;
    if (!contains(code, start) || !contains(code, function->sites[function->count - 1].key - 1))
      return RS4GC_DAMAGED_MAP;
    bool is_second_copy = i > 0 && function_at(map, i - 1)->start.function == start &&
                          (i == 1 || function_at(map, i - 2)->start.function != start);
    for (size_t site = 0; is_second_copy && site < function->count && !error; site++)
      error = rs4gc_search_map(map, function->sites[site].key, &(Site *){NULL});
  }
  return error;
}

#endif
