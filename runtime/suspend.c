// An rs4gc_stack holds the return address of the call of rs4gc_suspend, the registers that a call preserves,
// its thread, and the heads of the chains.
// The caller may go on using those registers: what it has saved
// of its own caller's stays where it is until it returns.
#include "rs4gc_unwind.h"

#if READS_MAPS

#include <pthread.h>

#define FUNCTION(name, body) \
  __asm__(".pushsection .text\n.p2align 4\n.globl " #name "\n.type " #name ", %function\n" #name ":\n.cfi_startproc\n" body \
          ".cfi_endproc\n.size " #name ", .-" #name "\n.popsection")

#ifdef __x86_64__
static const uint8_t SAVED[] = {STACK_POINTER, FRAME_POINTER, BASE_POINTER, 12, 13, 14, 15};
FUNCTION(rs4gc_suspend,
         "endbr64\n"
         "movq (%rsp), %rax\n"
         "movq %rax, (%rdi)\n"
         "leaq 8(%rsp), %rax\n"
         "movq %rax, 8(%rdi)\n"
         "movq %rbp, 16(%rdi)\n"
         "movq %rbx, 24(%rdi)\n"
         "movq %r12, 32(%rdi)\n"
         "movq %r13, 40(%rdi)\n"
         "movq %r14, 48(%rdi)\n"
         "movq %r15, 56(%rdi)\n"
         "jmp rs4gc_finish_suspending\n");
#else
static const uint8_t SAVED[] = {STACK_POINTER, 19, 20, 21, 22, 23, 24, 25, 26, 27, 28, 29};
FUNCTION(rs4gc_suspend,
         "hint #34\n" // bti c
         "mov x1, sp\n"
         "stp x30, x1, [x0]\n"
         "stp x19, x20, [x0, #16]\n"
         "stp x21, x22, [x0, #32]\n"
         "stp x23, x24, [x0, #48]\n"
         "stp x25, x26, [x0, #64]\n"
         "stp x27, x28, [x0, #80]\n"
         "str x29, [x0, #96]\n"
         "b rs4gc_finish_suspending\n");
#endif

_Static_assert(sizeof SAVED < SAVED_THREAD, "the registers fit");

// Without glibc, a walk needs the end of the thread's stack, so that serves. As a fiber may change threads, it stays out of line.
__attribute__((noinline)) void *rs4gc_this_thread(void) {
#ifdef __GLIBC__
  return (void *)rs4gc_chain_address();
#else
  static _Thread_local char *known;
  pthread_attr_t attributes;
  void *start;
  size_t size;
  if (!known && pthread_getattr_np(pthread_self(), &attributes) == 0) {
    if (pthread_attr_getstack(&attributes, &start, &size) == 0)
      known = (char *)start + size;
    pthread_attr_destroy(&attributes);
  }
  return known;
#endif
}

__attribute__((used, visibility("hidden"))) void rs4gc_finish_suspending(rs4gc_stack *stack) {
  stack->words[SAVED_THREAD] = rs4gc_this_thread();
  rs4gc_suspend_chains(stack);
}

void rs4gc_saved_registers(const rs4gc_stack *stack, Registers *frame) {
  *frame = (Registers){.pc = (uintptr_t)stack->words[0]};
  for (size_t i = 0; i < sizeof SAVED; i++) {
    frame->value[SAVED[i]] = (uintptr_t)stack->words[1 + i];
    frame->known |= 1U << SAVED[i];
  }
}

uintptr_t rs4gc_thread_stack_end(const rs4gc_stack *stack) { return (uintptr_t)stack->words[SAVED_THREAD]; }

#endif
