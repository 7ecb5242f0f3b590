// Goes from frame to frame. The size that a map records leaves out pushed arguments, and native frames
// have no record, so only the unwind tables can tell where a frame's caller is. Reading one is slow. Nearly
// every frame's row fits a Rule, which is kept with its return address, and needs only three registers.
#include "rs4gc_maps.h"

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
  File *files[RECENT_FILES];
  size_t files_met;
  const rs4gc_stack *stack;
  bool is_callers, has_met_jit;
} Walk;

// What is known of the code that a frame is in.
typedef struct {
  File *file; // null for a JIT's
  Site *site; // null unless the frame is at a safepoint
  bool has_fde;
  Fde fde;
} Code;

static int find_file(Walk *walk, uintptr_t instruction, File **file) {
  for (size_t i = 0; i < RECENT_FILES; i++) {
    *file = walk->files[i];
    if (*file && contains((*file)->code, instruction))
      return RS4GC_OK;
  }
  *file = NULL;
  if (rs4gc_added_site(instruction + 1))
    return RS4GC_OK;
  int error = rs4gc_file_at(instruction, file);
  if (*file)
    walk->files[walk->files_met++ % RECENT_FILES] = *file;
  return error;
}

static uintptr_t find_fde(const Code *code, const Registers *frame) {
  if (code->file)
    return rs4gc_search_fde_table(&code->file->fdes, instruction_of(frame));
  const Function *function = code->site ? rs4gc_added_function(code->site->function) : NULL;
  if (function && function->fde)
    return function->fde;
  return rs4gc_is_signal_return(frame) ? 0 : rs4gc_registered_fde(instruction_of(frame));
}

static int find_code(Walk *walk, const Registers *frame, Code *code) {
  code->site = NULL;
  int error = find_file(walk, instruction_of(frame), &code->file);
  if (!frame->is_interrupted && code->file)
    error = rs4gc_search_map(&code->file->map, frame->pc, &code->site);
  else if (!frame->is_interrupted)
    code->site = rs4gc_added_site(frame->pc);
  code->has_fde = !error && rs4gc_read_fde(find_fde(code, frame), instruction_of(frame), &code->fde);
  walk->has_met_jit |= code->has_fde && !code->file;
  return error;
}

static bool is_managed(const Code *code) {
  uintptr_t start = code->fde.code.start;
  bool has_prefix = code->file ? contains(code->file->readable_code, start - 8) : rs4gc_is_readable(start - 8);
  if (has_prefix && word_at(start - 8) == UNMAPPED_MARK)
    return true;
  return code->file ? rs4gc_has_function(&code->file->map, start) : rs4gc_added_function(start) != NULL;
}

static int check_frame(const Code *code) {
  if (!code->site)
    return code->has_fde && is_managed(code) ? RS4GC_NOT_AT_SAFEPOINT : RS4GC_OK;
  if (!code->has_fde)
    return RS4GC_CANNOT_UNWIND;
  // LLVM's map keeps the records of a copy of a function that was not linked, and they may reach past the one that was.
  return code->fde.code.start > code->site->function ? RS4GC_AMBIGUOUS_MAP : RS4GC_OK;
}

// ---- Frames that have no rule ----

static bool step_by_tables(Registers *frame, const Code *code) {
  if ((!code->has_fde || code->fde.is_signal_frame) && rs4gc_step_over_signal(frame))
    return true;
  return code->has_fde && rs4gc_step_by_table(frame, &code->fde);
}

static bool catch_up(Walk *walk) {
  for (Code code; walk->exact_depth < walk->depth; walk->exact_depth++) {
    if (find_code(walk, &walk->exact, &code) != RS4GC_OK || !step_by_tables(&walk->exact, &code))
      return false;
  }
  walk->frame = walk->exact;
  return true;
}

static bool step_slowly(Walk *walk, const Code *code) {
  if (step_by_tables(&walk->frame, code))
    return true;
  if (!code->has_fde)
    return false;
  return (catch_up(walk) && step_by_tables(&walk->frame, code)) || (walk->is_callers && rs4gc_step_by_system(&walk->frame));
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
  Code code;
  int error = find_code(walk, frame, &code);
  if (!error)
    error = check_frame(&code);
  // A managed function that called rs4gc_suspend has gone on to another call since. No rule is ever kept for the first.
  if (!error && code.site && walk->depth == 0)
    error = RS4GC_NOT_SUSPENDED;
  if (error)
    return error;
  Rule rule = code.has_fde ? rs4gc_rule_of(&code.fde, instruction_of(frame)) : (Rule){0};
  if (rule.bits && !frame->is_interrupted)
    rs4gc_remember_rule(code.file, code.site, frame->pc, rule);
  if (is_stopped_by(client, frame, code.site) || rule.bits == OUTERMOST.bits)
    return FINISHED;
  if (rule.bits)
    step_by_rule(frame, rule);
  else if (!step_slowly(walk, &code))
    return rs4gc_may_end_at(frame, rs4gc_thread_stack(walk->stack)) ? FINISHED : RS4GC_CANNOT_UNWIND;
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
  File *file;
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

int rs4gc_walk(const rs4gc_stack *stack, bool is_callers, Client *client) {
  Walk walk = {.stack = stack, .is_callers = is_callers};
  rs4gc_saved_registers(stack, &walk.frame);
  walk.exact = walk.frame;
  int result = RS4GC_OK;
  rs4gc_begin_reading();
  while (!result)
    result = pass_frames(&walk, client);
  rs4gc_end_reading();
  if (result != FINISHED || client->error)
    return client->error ? client->error : result;
  return !rs4gc_added_sites() && rs4gc_may_have_lost_maps(walk.has_met_jit) ? RS4GC_LOST_MAP : RS4GC_OK;
}
