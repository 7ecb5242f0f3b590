#include "rs4gc_maps.h"

#if READS_MAPS

// Takes the place of an erased site, so that a search goes on past it. No address has this key.
static Site erased = {.key = FUNCTION_TAG | SECTION_TAG};

Index *rs4gc_new_index(Arena *arena, size_t room) {
  size_t slots = 8;
  while (slots < 2 * room)
    slots *= 2;
  Index *index = rs4gc_allocate(arena, sizeof *index + slots * sizeof index->slots[0]);
  if (!index)
    return NULL;
  index->mask = slots - 1;
  index->shift = __builtin_clzll(index->mask);
  return index;
}

void rs4gc_insert(Index *index, Site *site) {
  size_t i = first_slot(index, site->key);
  while (!atomic_compare_exchange_strong(&index->slots[i], &(Site *){NULL}, site))
    i = (i + 1) & index->mask;
}

void rs4gc_erase(Index *index, const Site *site) {
  size_t i = first_slot(index, site->key);
  while (index->slots[i] && index->slots[i] != site)
    i = (i + 1) & index->mask;
  if (index->slots[i])
    index->slots[i] = &erased;
}

void rs4gc_copy_index(Index *to, const Index *from) {
  for (size_t i = 0; i <= from->mask; i++) {
    Site *site = from->slots[i];
    if (site && site != &erased)
      rs4gc_insert(to, site);
  }
}

#endif
