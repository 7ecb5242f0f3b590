// A stack should end with a frame whose table says so. These are the ends that the C library does not mark.
#include "rs4gc_maps.h"

#if READS_MAPS

#include <sys/auxv.h>
#include <ucontext.h>

#ifdef __GLIBC__

// Returns where a function that makecontext started will return to.
static uintptr_t end_of_contexts(void) {
  static _Atomic uintptr_t known;
  if (known)
    return known;
  enum { STACK_SIZE = 1024 };
  Arena arena = {0};
  ucontext_t *context = rs4gc_allocate(&arena, sizeof *context + STACK_SIZE);
  if (!context)
    return 0;
  context->uc_stack = (stack_t){.ss_sp = context + 1, .ss_size = STACK_SIZE};
  makecontext(context, NULL, 0);
#ifdef __x86_64__
  known = word_at((uintptr_t)context->uc_mcontext.gregs[REG_RSP]);
#else
  known = context->uc_mcontext.regs[30];
#endif
  rs4gc_release(arena);
  return known;
}

bool rs4gc_is_made_up(uintptr_t return_address) { return !return_address || return_address == end_of_contexts(); }

// The entry points of the program and of the loader may have no table.
bool rs4gc_may_end_at(const Registers *frame, uintptr_t thread_stack_end) {
  enum { START_SIZE = 64 };
  (void)thread_stack_end;
  return frame->pc - getauxval(AT_ENTRY) < START_SIZE || rs4gc_is_in_loader(frame->pc);
}

#else

bool rs4gc_is_made_up(uintptr_t return_address) { return !return_address; }

static bool may_be_safepoint(uintptr_t word) {
  Code *code;
  Site *site = NULL;
  if (code_at(word - 1, &code) != RS4GC_OK || (code && rs4gc_search_map(&code->map, word, &site) != RS4GC_OK))
    return true;
  return site || rs4gc_added_site(word);
}

// musl has no tables at all, so the frame may be qsort's as well as that which calls main. No managed
// frame is beyond it if no word in the rest of the thread's stack is the return address of a safepoint.
bool rs4gc_may_end_at(const Registers *frame, uintptr_t thread_stack_end) {
  enum { PAGE = 4096 };
  uintptr_t address = frame->value[STACK_POINTER];
  if (address >= thread_stack_end)
    return false;
  for (; address + 8 <= thread_stack_end; address += 8) {
    // Any other stack is cut off from the thread's by a guard page.
    if ((address % PAGE == 0 && !rs4gc_is_readable(address)) || may_be_safepoint(word_at(address)))
      return false;
  }
  return true;
}

#endif

#endif
