// Goes from frame to frame. The size that a map records leaves out pushed arguments, and native frames
// have no record, so only the unwind tables can tell where a frame's caller is. Reading one is slow. Nearly
// every frame's row fits a Rule, which is kept with its return address, and needs only three registers.
#include "rs4gc_maps.h"

#if READS_MAPS

// A stack grows down, so a caller that is not above its callee is on another stack. This many are a loop.
enum { MOST_SWITCHES = 1 << 16 };
// How many files a walk keeps at hand. They cannot be closed while their code is on the stack.
enum { RECENT_FILES = 4 };

// "rs4gcM", above a version. It precedes a managed function that has no safepoint, and so is in no map.
static const uint64_t UNMAPPED_MARK = 0x72733467634d0001;

typedef struct {
  Registers frame;
  size_t depth, switches;
  // A younger frame, all of whose registers are known. It catches up when a table needs more than the three.
  Registers exact;
  size_t exact_depth;
  Code *files[RECENT_FILES];
  size_t files_met;
  const rs4gc_stack *stack;
  bool is_callers;
} Walk;

// Where in the code a frame is.
typedef struct {
  Code *file; // null for a JIT's
  Site *site; // null unless the frame is at a safepoint
  bool has_fde;
  Fde fde;
} Place;

static int find_file(Walk *walk, uintptr_t instruction, Code **file) {
  for (size_t i = 0; i < RECENT_FILES; i++) {
    *file = walk->files[i];
    if (*file && contains((*file)->range, instruction))
      return RS4GC_OK;
  }
  *file = NULL;
  if (rs4gc_added_site(instruction + 1))
    return RS4GC_OK;
  int error = code_at(instruction, file);
  if (*file)
    walk->files[walk->files_met++ % RECENT_FILES] = *file;
  return error;
}

static uintptr_t find_fde(const Place *place, const Registers *frame) {
  if (place->file)
    return rs4gc_search_fde_table(&place->file->fdes, instruction_of(frame));
  const Function *function = place->site ? rs4gc_added_function(place->site->function) : NULL;
  if (function && function->fde)
    return function->fde;
  return rs4gc_is_signal_return(frame) ? 0 : rs4gc_registered_fde(instruction_of(frame));
}

static int find_place(Walk *walk, const Registers *frame, Place *place) {
  place->site = NULL;
  int error = find_file(walk, instruction_of(frame), &place->file);
  if (!frame->is_interrupted && place->file)
    error = rs4gc_search_map(&place->file->map, frame->pc, &place->site);
  else if (!frame->is_interrupted)
    place->site = rs4gc_added_site(frame->pc);
  place->has_fde = !error && rs4gc_read_fde(find_fde(place, frame), instruction_of(frame), &place->fde);
  return error;
}

static bool is_managed(const Place *place) {
  uintptr_t start = place->fde.code.start;
  bool has_prefix = place->file ? contains(place->file->readable, start - 8) : rs4gc_is_readable(start - 8);
  if (has_prefix && word_at(start - 8) == UNMAPPED_MARK)
    return true;
  return place->file ? rs4gc_has_function(&place->file->map, start) : rs4gc_added_function(start) != NULL;
}

static int check_frame(const Place *place) {
  if (!place->site)
    return place->has_fde && is_managed(place) ? RS4GC_NOT_AT_SAFEPOINT : RS4GC_OK;
  if (!place->has_fde)
    return RS4GC_CANNOT_UNWIND;
  // LLVM's map keeps the records of a copy of a function that was not linked, and they may reach past the one that was.
  return place->fde.code.start > place->site->function ? RS4GC_AMBIGUOUS_MAP : RS4GC_OK;
}

// ---- Frames that have no rule ----

static bool step_by_tables(Registers *frame, const Place *place) {
  if ((!place->has_fde || place->fde.is_signal_frame) && rs4gc_step_over_signal(frame))
    return true;
  return place->has_fde && rs4gc_step_by_table(frame, &place->fde);
}

static bool catch_up(Walk *walk) {
  for (Place place; walk->exact_depth < walk->depth; walk->exact_depth++) {
    if (find_place(walk, &walk->exact, &place) != RS4GC_OK || !step_by_tables(&walk->exact, &place))
      return false;
  }
  walk->frame = walk->exact;
  return true;
}

static bool step_slowly(Walk *walk, const Place *place) {
  if (step_by_tables(&walk->frame, place))
    return true;
  if (!place->has_fde)
    return false;
  return (catch_up(walk) && step_by_tables(&walk->frame, place)) || (walk->is_callers && rs4gc_step_by_system(&walk->frame));
}

// ---- The walk ----

// What a step returns when there is no error, but nothing more to do.
enum { FINISHED = -1 };

__attribute__((always_inline)) static inline bool is_stopped_by(Client *client, const Registers *frame, const Site *site) {
  if (!site || !site->roots)
    return false;
  if (!client->visit_frame)
    return move_roots(client, site->roots, frame->value) != RS4GC_OK;
  rs4gc_frame shown = {(void *)frame->value[STACK_POINTER], (void *)frame->pc, site->id, site->roots, frame->value};
  return client->visit_frame(&shown, client->context) != 0;
}

// Passes a frame whose rule is not cached, and caches it if it has one.
__attribute__((noinline)) static int pass_new_frame(Walk *walk, Client *client) {
  Registers *frame = &walk->frame;
  if (!frame->is_interrupted && rs4gc_is_made_up(frame->pc))
    return FINISHED;
  Place place;
  int error = find_place(walk, frame, &place);
  if (!error)
    error = check_frame(&place);
  // A managed function that called rs4gc_suspend has gone on to another call since. No rule is ever kept for the first.
  if (!error && place.site && walk->depth == 0)
    error = RS4GC_NOT_SUSPENDED;
  if (error)
    return error;
  Rule rule = place.has_fde ? rs4gc_rule_of(&place.fde, instruction_of(frame)) : (Rule){0};
  if (rule.bits && !frame->is_interrupted)
    rs4gc_remember_rule(place.file, place.site, frame->pc, rule);
  if (is_stopped_by(client, frame, place.site) || rule.bits == OUTERMOST.bits)
    return FINISHED;
  if (rule.bits)
    step_by_rule(frame, rule);
  else if (!step_slowly(walk, &place))
    return rs4gc_may_end_at(frame, rs4gc_thread_stack_end(walk->stack)) ? FINISHED : RS4GC_CANNOT_UNWIND;
  return RS4GC_OK;
}

// Passes frames for as long as their rules are in one index.
static int pass_known_frames(Walk *walk, Client *client, const Index *index) {
  Registers *frame = &walk->frame;
  for (const Site *site; (site = find(index, frame->pc)); walk->depth++) {
    Rule rule = {atomic_load_explicit(&site->rule, memory_order_relaxed)};
    if (!rule.bits)
      break;
    if (is_stopped_by(client, frame, site) || rule.bits == OUTERMOST.bits)
      return FINISHED;
    uintptr_t stack_pointer = frame->value[STACK_POINTER];
    step_by_rule(frame, rule);
    if (frame->value[STACK_POINTER] <= stack_pointer && ++walk->switches > MOST_SWITCHES)
      return RS4GC_CANNOT_UNWIND;
  }
  return RS4GC_OK;
}

static int pass_frames(Walk *walk, Client *client) {
  Registers *frame = &walk->frame;
  size_t depth = walk->depth;
  Code *file;
  int result = find_file(walk, instruction_of(frame), &file);
  const Index *index = file ? file->index : rs4gc_added_sites();
  if (!result && index && !frame->is_interrupted)
    result = pass_known_frames(walk, client, index);
  if (result || walk->depth > depth)
    return result;
  uintptr_t stack_pointer = frame->value[STACK_POINTER];
  result = pass_new_frame(walk, client);
  walk->depth++;
  bool loops = !result && frame->value[STACK_POINTER] <= stack_pointer && ++walk->switches > MOST_SWITCHES;
  return loops ? RS4GC_CANNOT_UNWIND : result;
}

static int unwind(const rs4gc_stack *stack, bool is_callers, Client *client) {
  Walk walk = {.stack = stack, .is_callers = is_callers};
  rs4gc_saved_registers(stack, &walk.frame);
  walk.exact = walk.frame;
  int result = RS4GC_OK;
  rs4gc_begin_reading();
  while (!result)
    result = pass_frames(&walk, client);
  rs4gc_end_reading();
  return result == FINISHED ? client->error : result;
}

static bool has_maps(void) { return rs4gc_has_seen_maps() || rs4gc_added_sites(); }

// Reports whether the process certainly has no map. It takes the loader's lock if dlopen has loaded a file.
static bool has_no_map(void) {
  static atomic_bool has_read_permanent;
  if (!has_maps() && (!has_read_permanent || rs4gc_may_have_opened())) {
    if (rs4gc_load_maps() != RS4GC_OK)
      return false;
    has_read_permanent = true;
  }
  return !has_maps();
}

// With no map there is nothing to find, and no frame needs a table. But only its map
// shows that a frame is managed, so it matters whether a linker could have dropped one.
int rs4gc_walk(const rs4gc_stack *stack, bool is_callers, Client *client) {
  if (has_maps())
    return unwind(stack, is_callers, client);
  // Unwinding finds an opened library's map without the lock.
  bool unwinds = rs4gc_may_have_opened() || !has_no_map();
  int error = unwinds ? unwind(stack, is_callers, client) : RS4GC_OK;
  if (!error && rs4gc_needs_no_maps())
    return RS4GC_OK;
  if (!has_no_map() && error)
    return error;
  return has_maps() || rs4gc_needs_no_maps() ? RS4GC_OK : RS4GC_LOST_MAP;
}

#endif
