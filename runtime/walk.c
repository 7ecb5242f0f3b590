// Moves the roots. The system's unwinder finds the frames, since the size that a map
// records leaves out arguments that were pushed, and native frames have no record.
#include "rs4gc_internal.h"

#include <sys/auxv.h>
#include <unwind.h>

typedef struct _Unwind_Context Frame;

typedef struct {
  rs4gc_mover move;
  void *context;
  int error;
  uintptr_t last_address;
} Walk;

static uint64_t load(uintptr_t address, uint64_t size) {
  return size == 8 ? field_at((const uint8_t *)address, 8) : field_at((const uint8_t *)address, 4);
}

static void store(uintptr_t address, uint64_t size, uint64_t value) {
  if (size == 8)
    memcpy((void *)address, &value, 8);
  else
    memcpy((void *)address, &value, 4);
}

static void move_base(Walk *walk, uintptr_t address, uint64_t size) {
  uint64_t object = load(address, size);
  if (!object)
    return;
  uint64_t moved = (uintptr_t)walk->move((void *)object, walk->context);
  if (size < 8 && moved > UINT32_MAX)
    walk->error = RS4GC_UNSUPPORTED_ROOT;
  else if (moved != object)
    store(address, size, moved);
}

static uintptr_t address_of(Frame *frame, Slot slot) {
  // What the unwinder calls a frame's CFA is its callee's: the stack pointer at the call.
  uintptr_t from = slot.reg == STACK_POINTER ? _Unwind_GetCFA(frame) : _Unwind_GetGR(frame, slot.reg);
  return from + (uintptr_t)slot.offset;
}

static bool is_base(const Root *root) { return root->slot.offset == root->base.offset && root->slot.reg == root->base.reg; }

// Adds each derived pointer's base to it so many times.
static void add_bases(Frame *frame, const Roots *roots, int64_t times) {
  for (const Root *root = roots->at; roots->derived && root < roots->at + roots->count; root++) {
    if (is_base(root))
      continue;
    uintptr_t derived = address_of(frame, root->slot);
    uint64_t base = load(address_of(frame, root->base), root->base.size);
    store(derived, root->slot.size, load(derived, root->slot.size) + (uint64_t)times * base);
  }
}

// While the bases move, each derived pointer's slot holds its offset. So the walk needs no memory of its own.
static void move_frame(Walk *walk, Frame *frame, const Roots *roots) {
  add_bases(frame, roots, -1);
  for (const Root *root = roots->at; root < roots->at + roots->count; root++) {
    if (is_base(root))
      move_base(walk, address_of(frame, root->slot), root->slot.size);
  }
  add_bases(frame, roots, +1);
}

// The site outlasts the lock, since code that is on this stack cannot be removed.
static int find_site(uintptr_t return_address, const Site **site) {
  rs4gc_lock_to_read();
  *site = (const Site *)rs4gc_find(SITES, return_address);
  int error = *site ? RS4GC_OK : rs4gc_error_at(return_address);
  rs4gc_unlock();
  return error;
}

// LLVM's map keeps the records of a copy of a function that was not linked, and they may reach past the one that was.
static bool is_stray(Frame *frame, const Site *site) {
  return site->function != _Unwind_GetRegionStart(frame) &&
         (uintptr_t)_Unwind_FindEnclosingFunction((void *)site->entry.address) > site->function;
}

static _Unwind_Reason_Code visit_frame(Frame *frame, void *context) {
  Walk *walk = context;
  const Site *site;
  int is_interrupted = 0;
  walk->last_address = _Unwind_GetIPInfo(frame, &is_interrupted);
  // A signal can stop a function at its start, which is also where a call that ends the function before it returns.
  if (is_interrupted && walk->last_address == _Unwind_GetRegionStart(frame))
    return _URC_NO_REASON;
  walk->error = find_site(walk->last_address, &site);
  if (walk->error) {
    rs4gc_load_maps();
    walk->error = find_site(walk->last_address, &site);
  }
  if (site && is_stray(frame, site))
    walk->error = RS4GC_AMBIGUOUS_MAP;
  else if (site)
    move_frame(walk, frame, site->roots);
  return walk->error ? _URC_NORMAL_STOP : _URC_NO_REASON;
}

// The unwinder also takes a frame that has no table for the end of the stack.
// Only _start may lack one, as it does in a static executable.
static bool is_outermost(uintptr_t return_address) {
  enum { START_SIZE = 64 };
  return !return_address || _Unwind_FindEnclosingFunction((void *)return_address) ||
         return_address - getauxval(AT_ENTRY) < START_SIZE;
}

int rs4gc_move_stack_roots(rs4gc_mover move, void *context) {
  rs4gc_follow_loader();
  Walk walk = {.move = move, .context = context};
  _Unwind_Reason_Code reason = _Unwind_Backtrace(visit_frame, &walk);
  if (walk.error)
    return walk.error;
  return reason == _URC_END_OF_STACK && is_outermost(walk.last_address) ? RS4GC_OK : RS4GC_CANNOT_UNWIND;
}

static int move_run(const Run *run, void *context) {
  Walk *walk = context;
  for (uint64_t i = 0; i < run->count; i++)
    move_base(walk, run->entry.address + i * run->stride, run->size);
  return walk->error;
}

int rs4gc_move_global_roots(rs4gc_mover move, void *context) {
  Walk walk = {.move = move, .context = context};
  return rs4gc_visit_globals(move_run, &walk);
}
