// The roots in globals. Each module that defines a weak or common global describes it, and the
// descriptions may differ. So all tables are merged into one list, which is kept until they change.
#include "rs4gc_core.h"

typedef struct {
  Globals globals; // whose arena holds this too
  uint64_t tables; // a hash of those that it was made from
} Merged;

static _Atomic(Merged *) latest;

static int each_table(Hold hold, TableVisitor visit, void *context) {
  int error = rs4gc_each_loaded_table(hold, visit, context);
  return error ? error : rs4gc_each_added_table(visit, context);
}

static int hash_table(Range section, uint64_t serial, void *hash) {
  *(uint64_t *)hash = mix(mix(*(uint64_t *)hash, section.start), serial);
  return RS4GC_OK;
}

static int add_table(Range section, uint64_t serial, void *context) {
  Merged *merged = context;
  hash_table(section, serial, &merged->tables);
  return rs4gc_read_globals(&merged->globals, section);
}

static uint64_t address_of(const void *variable) { return ((const Variable *)variable)->memory.start; }

// Of common definitions, the linker takes the largest.
static bool is_better(const Variable *a, const Variable *b) {
  return a->is_overridden != b->is_overridden ? b->is_overridden : a->memory.size > b->memory.size;
}

static void keep_one_of_each(Vector *variables) {
  sort(*variables, sizeof(Variable), &(Variable){0}, address_of);
  Variable *at = variables->at;
  size_t kept = 0;
  Range whole = {0};
  for (size_t i = 0; i < variables->count;) {
    Variable best = at[i];
    for (; i < variables->count && at[i].memory.start == best.memory.start; i++)
      best = is_better(&at[i], &best) ? at[i] : best;
    if (!best.is_part)
      whole = best.memory;
    if (!best.is_part || !contains(whole, best.memory.start))
      at[kept++] = best;
  }
  variables->count = kept;
}

static int merge(Hold hold, const Merged **result) {
  uint64_t tables = 0;
  int error = each_table(hold, hash_table, &tables);
  *result = latest;
  if (error || (*result && (*result)->tables == tables))
    return error;
  Merged *merged = rs4gc_allocate_owner(sizeof *merged);
  if (!merged)
    return RS4GC_NO_MEMORY;
  error = each_table(hold, add_table, merged);
  if (error) {
    rs4gc_release(merged->globals.arena);
    return error;
  }
  keep_one_of_each(&merged->globals.variables);
  const Merged *outdated = atomic_exchange(&latest, merged);
  if (outdated)
    rs4gc_retire(outdated->globals.arena);
  *result = merged;
  return RS4GC_OK;
}

static int visit_variables(Hold hold, void *context) {
  Client *client = context;
  const Merged *merged;
  int error = merge(hold, &merged);
  if (!error)
    error = rs4gc_check_threads();
  for (size_t i = 0; !error && i < merged->globals.variables.count; i++) {
    const Variable *variable = (const Variable *)merged->globals.variables.at + i;
    for (const Run *run = variable->runs; run < variable->runs + variable->run_count; run++)
      pass_bases(client, variable->memory.start + run->offset, run->count, run->stride, run->size);
    error = client->error;
  }
  return error;
}

static int visit_globals(Client client) {
  rs4gc_begin_reading();
  rs4gc_hold_added_tables(true);
  int error = rs4gc_hold_files(visit_variables, &client);
  rs4gc_hold_added_tables(false);
  rs4gc_end_reading();
  return error;
}

int rs4gc_move_global_roots(rs4gc_mover move, void *context) { return visit_globals((Client){.move = move, .context = context}); }

int rs4gc_visit_global_roots(rs4gc_root_visitor visit, void *context) {
  return visit_globals((Client){.visit_root = visit, .context = context});
}
