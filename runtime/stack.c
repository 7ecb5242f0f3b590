// The roots of frames.
#include "rs4gc_core.h"

int rs4gc_move_frame_roots(const rs4gc_frame *frame, rs4gc_mover move, void *context) {
  return move_roots(&(Client){.move = move, .context = context}, frame->layout, frame->origin);
}

void rs4gc_visit_frame_roots(const rs4gc_frame *frame, rs4gc_root_visitor visit, void *context) {
  const Roots *roots = frame->layout;
  for (uint32_t i = 0; i < roots->derived_count; i++) {
    Pair pair = roots->derived[i];
    visit(&(rs4gc_root){(void *)slot_address(frame->origin, pair.slot), (void *)slot_address(frame->origin, pair.base), pair.slot.size},
          context);
  }
  Client client = {.visit_root = visit, .context = context};
  for (const Span *span = roots->spans; span < roots->spans + roots->span_count; span++)
    visit_bases(&client, slot_address(frame->origin, span->first), span->count, span->stride, span->first.size);
}

static int walk_suspended(const rs4gc_stack *stack, Client client) {
  return stack && stack->words[0] ? rs4gc_walk(stack, false, &client) : RS4GC_NOT_SUSPENDED;
}

// Link-time optimization must not inline this, since a managed function may not suspend its stack.
__attribute__((noinline)) static int walk_own(Client client) {
  rs4gc_stack own = {0};
  rs4gc_suspend(&own);
  int error = rs4gc_walk(&own, true, &client);
  rs4gc_resume(&own);
  return error;
}

int rs4gc_move_stack_roots(rs4gc_mover move, void *context) { return walk_own((Client){.move = move, .context = context}); }

int rs4gc_move_suspended_roots(const rs4gc_stack *stack, rs4gc_mover move, void *context) {
  return walk_suspended(stack, (Client){.move = move, .context = context});
}

int rs4gc_visit_frames(const rs4gc_stack *stack, rs4gc_frame_visitor visit, void *context) {
  Client client = {.visit_frame = visit, .context = context};
  return stack ? walk_suspended(stack, client) : walk_own(client);
}
