// The roots of frames: of those at statepoints, which walk.c finds, and of linked ones.
#include "rs4gc_core.h"

static bool is_linked(const rs4gc_frame *frame) { return !frame->return_address; }

int rs4gc_move_frame_roots(const rs4gc_frame *frame, rs4gc_mover move, void *context) {
  Client client = {.move = move, .context = context};
  if (is_linked(frame))
    rs4gc_linked_roots(frame->origin, &client);
  else
    move_roots(&client, frame->layout, frame->origin);
  return client.error;
}

void rs4gc_visit_frame_roots(const rs4gc_frame *frame, rs4gc_root_visitor visit, void *context) {
  Client client = {.visit_root = visit, .context = context};
  if (is_linked(frame)) {
    rs4gc_linked_roots(frame->origin, &client);
    return;
  }
  const Roots *roots = frame->layout;
  for (uint32_t i = 0; i < roots->derived_count; i++) {
    Pair pair = roots->derived[i];
    visit(&(rs4gc_root){(void *)slot_address(frame->origin, pair.slot), (void *)slot_address(frame->origin, pair.base), pair.slot.size},
          context);
  }
  for (const Span *span = roots->spans; span < roots->spans + roots->span_count; span++)
    visit_bases(&client, slot_address(frame->origin, span->first), span->count, span->stride, span->first.size);
}

// What is left of a stack's chains.
typedef struct {
  const LinkedFrame *heads[CHAIN_COUNT];
  Client *client;
  bool has_stopped;
  // Just below the stack pointer, where no frame can be. One that is further off may be on another stack.
  Range vacated;
  // For Brent's search for a loop: a frame of each chain that has been passed, and how many have.
  const LinkedFrame *milestones[CHAIN_COUNT];
  size_t counts[CHAIN_COUNT];
} Chains;

enum { VACATED_SIZE = 4096 };

// Takes the first frame off a chain, unless it shows that an exception or a longjmp has left dead frames there.
static int advance(Chains *chains, size_t chain) {
  const LinkedFrame *frame = chains->heads[chain];
  if (contains(chains->vacated, (uintptr_t)frame) || frame == chains->milestones[chain])
    return RS4GC_BROKEN_CHAIN;
  size_t count = chains->counts[chain]++;
  if ((count & (count + 1)) == 0)
    chains->milestones[chain] = frame;
  int error = rs4gc_check_linked(frame);
  if (!error)
    chains->heads[chain] = frame->previous;
  return error;
}

// Passes the linked frames up to an address. A stack grows down, so these are younger than what is there.
static void pass_linked(Chains *chains, uintptr_t limit) {
  Client *client = chains->client;
  while (!chains->has_stopped) {
    // Null wraps round, and so comes last.
    size_t chain = (uintptr_t)chains->heads[1] - 1 < (uintptr_t)chains->heads[0] - 1;
    const LinkedFrame *frame = chains->heads[chain];
    if (!frame || (uintptr_t)frame > limit)
      return;
    client->error = advance(chains, chain);
    if (!client->error && client->visit_frame)
      chains->has_stopped = client->visit_frame(&(rs4gc_frame){.stack_pointer = (void *)frame, .origin = frame}, client->context);
    else if (!client->error)
      rs4gc_linked_roots(frame, client);
    chains->has_stopped |= client->error != RS4GC_OK;
  }
}

#if READS_MAPS
static int visit_in_order(const rs4gc_frame *frame, void *context) {
  Chains *chains = context;
  pass_linked(chains, (uintptr_t)frame->stack_pointer);
  chains->has_stopped = chains->has_stopped || chains->client->visit_frame(frame, chains->client->context);
  return chains->has_stopped;
}

static int pass_mapped(const rs4gc_stack *stack, bool is_callers, Chains *chains) {
  if (chains->heads[0] || chains->heads[1])
    rs4gc_note_linked_frames();
  Client ordering = {.visit_frame = visit_in_order, .context = chains};
  return rs4gc_walk(stack, is_callers, chains->client->visit_frame ? &ordering : chains->client);
}
#else
#define pass_mapped(stack, is_callers, chains) ((void)(is_callers), RS4GC_OK)
#endif

static int pass_frames(const rs4gc_stack *stack, bool is_callers, const void *stack_pointer, Client *client) {
  size_t vacated = (uintptr_t)stack_pointer < VACATED_SIZE ? (uintptr_t)stack_pointer : VACATED_SIZE;
  Chains chains = {
      .heads = {stack->words[SAVED_CHAINS], stack->words[SAVED_CHAINS + 1]},
      .client = client,
      .vacated = {(uintptr_t)stack_pointer - vacated, vacated},
  };
  int error = rs4gc_check_threads();
  if (!error)
    error = pass_mapped(stack, is_callers, &chains);
  if (!error)
    pass_linked(&chains, UINTPTR_MAX);
  return error ? error : client->error;
}

static int walk_suspended(const rs4gc_stack *stack, Client client) {
  return stack && stack->words[0] ? pass_frames(stack, false, stack->words[SAVED_STACK_POINTER], &client) : RS4GC_NOT_SUSPENDED;
}

// Link-time optimization must not inline this, since a managed function may not suspend its stack.
__attribute__((noinline)) static int walk_own(Client client) {
  rs4gc_stack own = {0};
  rs4gc_chain_mark chains = rs4gc_save_chain();
  rs4gc_suspend(&own);
  rs4gc_restore_chain(chains); // a visitor may walk again
  return pass_frames(&own, true, __builtin_frame_address(0), &client);
}

int rs4gc_move_stack_roots(rs4gc_mover move, void *context) { return walk_own((Client){.move = move, .context = context}); }

int rs4gc_move_suspended_roots(const rs4gc_stack *stack, rs4gc_mover move, void *context) {
  return walk_suspended(stack, (Client){.move = move, .context = context});
}

int rs4gc_visit_frames(const rs4gc_stack *stack, rs4gc_frame_visitor visit, void *context) {
  Client client = {.visit_frame = visit, .context = context};
  return stack ? walk_suspended(stack, client) : walk_own(client);
}

static void ignore_root(const rs4gc_root *root, void *context) { (void)root, (void)context; }

int rs4gc_resume(rs4gc_stack *stack) {
  bool has_moved = stack->words[0] && stack->words[SAVED_THREAD] != rs4gc_this_thread();
  stack->words[0] = NULL;
  rs4gc_restore_chain((rs4gc_chain_mark){{stack->words[SAVED_CHAINS], stack->words[SAVED_CHAINS + 1]}});
  if (!has_moved)
    return RS4GC_OK;
  // The tables of globals say how the code reaches its head. Each collection reads those that are loaded later.
  if (rs4gc_note_changed_thread())
    rs4gc_visit_global_roots(ignore_root, NULL);
  return rs4gc_check_threads();
}
