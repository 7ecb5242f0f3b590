// Linked frames: see docs/linked-frames.md. Rewritten code uses one of two heads, and the library treats them alike.
#include "rs4gc_core.h"

void *rs4gc_global_chain;

#if defined(__MINGW64__) && !defined(__clang__)
// This gcc emulates thread-local storage, and llc uses the system's.
__asm__(".section .tls$, \"dw\"\n.p2align 3\n.globl rs4gc_chain\nrs4gc_chain:\n.quad 0\n.text");

static void **thread_head(void) {
  char *block;
  uintptr_t index;
  __asm__ volatile("movl _tls_index(%%rip), %k1\n"
                   "movq %%gs:0x58, %0\n"
                   "movq (%0,%1,8), %0\n"
                   "leaq rs4gc_chain@SECREL32(%0), %0"
                   : "=&r"(block), "=&r"(index));
  return (void **)block;
}
#else
_Thread_local void *rs4gc_chain;

static void **thread_head(void) { return &rs4gc_chain; }
#endif

// A fiber may change threads between two calls, so no optimizer may reuse the result.
__attribute__((noinline)) void **rs4gc_chain_address(void) {
  __asm__ volatile("" ::: "memory");
  return thread_head();
}

// These two are out of line for the same reason.
__attribute__((noinline)) void rs4gc_save_chain_at(rs4gc_chain_mark *mark) { *mark = (rs4gc_chain_mark){{*thread_head(), rs4gc_global_chain}}; }

__attribute__((noinline)) void rs4gc_restore_chain_at(const rs4gc_chain_mark *mark) {
  *thread_head() = mark->words[0];
  // Threads that do not use the global head must not race to write it.
  if (rs4gc_global_chain != mark->words[1])
    rs4gc_global_chain = mark->words[1];
}

rs4gc_chain_mark rs4gc_save_chain(void) {
  rs4gc_chain_mark mark;
  rs4gc_save_chain_at(&mark);
  return mark;
}

void rs4gc_restore_chain(rs4gc_chain_mark mark) { rs4gc_restore_chain_at(&mark); }

void rs4gc_suspend_chains(rs4gc_stack *stack) {
  rs4gc_chain_mark mark = rs4gc_save_chain();
  stack->words[SAVED_CHAINS] = mark.words[0];
  stack->words[SAVED_CHAINS + 1] = mark.words[1];
  rs4gc_restore_chain((rs4gc_chain_mark){{NULL, NULL}});
}

#if !READS_MAPS
void *rs4gc_this_thread(void) { return (void *)rs4gc_chain_address(); }

// Inlined, it would have its caller's frame, and linked frames might lie below the top of that.
__attribute__((noinline)) void rs4gc_suspend(rs4gc_stack *stack) {
  stack->words[0] = stack;
  stack->words[SAVED_STACK_POINTER] = __builtin_frame_address(0);
  stack->words[SAVED_THREAD] = rs4gc_this_thread();
  rs4gc_suspend_chains(stack);
}
#endif

// ---- Stacks that change their thread ----

// Code may keep the address of its thread's head across a call, and so write to it from another thread.
// The library cannot tell which functions on a stack have done so, and goes by the whole process.
static atomic_int keeps_head_address, has_changed_thread; // not every processor can exchange a byte

void rs4gc_note_kept_head_address(void) { keeps_head_address = true; }

bool rs4gc_note_changed_thread(void) { return !has_changed_thread && !atomic_exchange(&has_changed_thread, true); }

int rs4gc_check_threads(void) { return has_changed_thread && keeps_head_address ? RS4GC_CHANGED_THREAD : RS4GC_OK; }

// ---- The roots of a frame ----

enum { VERSION = 1, MASK_BITS = 32 };

typedef struct {
  uint32_t base, offset, count, stride, shape;
  uint32_t masks[];
} Region;

typedef struct {
  uint32_t version, region_count;
} Descriptor;

static uint32_t words_of(const Region *region) { return region->shape >> 8; }

static uint32_t size_of(const Region *region) { return region->shape & 0xff; }

static const Region *region_after(const Region *region) {
  return (const Region *)(region->masks + (words_of(region) + MASK_BITS - 1) / MASK_BITS);
}

static bool may_point_to(const void *pointer, size_t alignment) {
#ifdef __wasm__
  enum { LOWEST_ADDRESS = 1 };
#else
  enum { LOWEST_ADDRESS = 4096 };
#endif
  return (uintptr_t)pointer >= LOWEST_ADDRESS && (uintptr_t)pointer % alignment == 0;
}

int rs4gc_check_linked(const LinkedFrame *frame) {
  if (!may_point_to(frame, _Alignof(LinkedFrame)))
    return RS4GC_BROKEN_CHAIN;
  if (frame->live & 1)
    return RS4GC_OK;
  const Descriptor *descriptor = (const Descriptor *)frame->live;
  if (!may_point_to(descriptor, _Alignof(Descriptor)))
    return RS4GC_BROKEN_CHAIN;
  if (descriptor->version != VERSION)
    return RS4GC_UNKNOWN_VERSION;
  const Region *region = (const Region *)(descriptor + 1);
  for (uint32_t left = descriptor->region_count; left > 0; left--, region = region_after(region)) {
    if (size_of(region) != 4 && size_of(region) != 8)
      return RS4GC_UNSUPPORTED_ROOT;
    if (region->count == 0 || (region->count > 1 && region->stride < words_of(region) * size_of(region)))
      return RS4GC_DAMAGED_MAP;
  }
  return RS4GC_OK;
}

static void pass_region(const LinkedFrame *frame, const Region *region, Client *client) {
  uintptr_t start = (region->base ? ((const uintptr_t *)frame)[region->base] : (uintptr_t)frame) + region->offset;
  for (uintptr_t first = 0; first < words_of(region); first += MASK_BITS) {
    for (unsigned long mask = region->masks[first / MASK_BITS]; mask; mask &= mask - 1) {
      uintptr_t word = first + (uintptr_t)__builtin_ctzl(mask);
      pass_bases(client, start + word * size_of(region), region->count, region->stride, size_of(region));
    }
  }
}

void rs4gc_linked_roots(const LinkedFrame *frame, Client *client) {
  if (frame->live & 1) {
    for (uintptr_t mask = frame->live >> 1; mask; mask &= mask - 1)
      pass_bases(client, (uintptr_t)&frame->words[__builtin_ctzll(mask)], 1, 0, sizeof(void *));
    return;
  }
  const Descriptor *descriptor = (const Descriptor *)frame->live;
  const Region *region = (const Region *)(descriptor + 1);
  for (uint32_t left = descriptor->region_count; left > 0; left--, region = region_after(region))
    pass_region(frame, region, client);
}
