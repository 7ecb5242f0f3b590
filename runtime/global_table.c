// Reads versions 1 and 2 of the table of globals: see docs/packed-map.md.
#include "rs4gc_core.h"

enum { KIND = 'G', WORD = sizeof(uintptr_t) };

// How a module reaches the head of its linked frames: by a call or a global, at an offset from the thread pointer, or by a lookup.
enum { ANY_THREAD = 1, BY_OFFSET, BY_LOOKUP };

// On x86, llc adds the offset to a segment register in the very instruction that uses the head.
#if defined(__linux__) && !defined(__ANDROID__) && (defined(__i386__) || defined(__x86_64__) && defined(__LP64__))
enum { OFFSET_FOLLOWS_THREAD = true };
#else
enum { OFFSET_FOLLOWS_THREAD = false };
#endif

static uintptr_t read_word(Input *in) { return (uintptr_t)read_field(in, WORD); }

// Returns how far into its variable the run ends.
static uintptr_t read_run(Input *in, Run *run, uintptr_t offset) {
  run->offset = offset;
  run->count = read_word(in);
  run->stride = read_word(in);
  run->size = read_word(in);
  if (run->size != 4 && run->size != 8)
    fail(in, RS4GC_UNSUPPORTED_ROOT);
  uintptr_t end = 0;
  check(in, run->count > 0 && run->stride >= run->size && !__builtin_mul_overflow(run->count - 1, run->stride, &end) &&
                !__builtin_add_overflow(end, run->size, &end) && !__builtin_add_overflow(end, offset, &end));
  return end;
}

static void read_variable(Input *in, Globals *globals, uint64_t version) {
  Variable variable = {.memory.start = read_word(in), .run_count = 1, .is_part = version == 1};
  if (!variable.is_part) {
    uintptr_t own_copy = read_word(in);
    variable.is_overridden = own_copy && own_copy != variable.memory.start;
    variable.memory.size = read_word(in);
    variable.run_count = read_word(in);
  }
  if (!check(in, variable.run_count <= (size_t)(in->end - in->at) / WORD))
    return;
  Run *runs = rs4gc_allocate(&globals->arena, variable.run_count * sizeof *runs);
  if (!runs)
    fail(in, RS4GC_NO_MEMORY);
  for (size_t i = 0; i < variable.run_count && !in->error; i++) {
    if (variable.is_part)
      variable.memory.size = read_run(in, &runs[i], 0);
    else
      check(in, read_run(in, &runs[i], read_word(in)) <= variable.memory.size);
  }
  variable.runs = runs;
  if (!append(&globals->arena, &globals->variables, &variable, sizeof variable))
    fail(in, RS4GC_NO_MEMORY);
}

int rs4gc_read_globals(Globals *globals, Range section) {
  Input in = input_of(section);
  while (skip_padding(&in)) {
    uint64_t version = read_field(&in, 1);
    if (version > 2)
      fail(&in, RS4GC_UNKNOWN_VERSION);
    check(&in, read_field(&in, 1) == KIND && read_field(&in, 2) == 0);
    uint64_t count = read_field(&in, 4);
    uintptr_t form = version == 2 ? read_word(&in) : 0;
    globals->has_linked_frames |= form >= ANY_THREAD && form <= BY_LOOKUP;
    globals->has_frame_records |= form > BY_LOOKUP;
    if (form == BY_LOOKUP || (form == BY_OFFSET && !OFFSET_FOLLOWS_THREAD))
      rs4gc_note_kept_head_address();
    for (; count > 0 && !in.error; count--)
      read_variable(&in, globals, version);
  }
  return in.error;
}
