// Runs four modules of generated programs at once: with the argument "fibers" on fibers that switch at
// every allocation, and otherwise on threads. Link it with --wrap=gc_alloc.
#include "../../../../examples/collector/gc.h"
#include "../../../../runtime/rs4gc_roots.h"

#include <stdatomic.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unwind.h>

enum { PARTS = 4, MOST_FRAMES = 4096 };

int part0(int first), part1(int first), part2(int first), part3(int first);
void *__real_gc_alloc(size_t pointers, size_t bytes);

static bool uses_fibers;
static atomic_size_t compared, switches;

typedef struct {
  struct {
    uintptr_t stack_pointer, return_address;
  } at[MOST_FRAMES];
  size_t count, matched;
} Frames;

static int note_frame(const rs4gc_frame *frame, void *context) {
  Frames *frames = context;
  frames->at[frames->count].stack_pointer = (uintptr_t)frame->stack_pointer;
  frames->at[frames->count].return_address = (uintptr_t)frame->return_address;
  return ++frames->count == MOST_FRAMES;
}

static _Unwind_Reason_Code match_frame(struct _Unwind_Context *frame, void *context) {
  Frames *frames = context;
  frames->matched += _Unwind_GetCFA(frame) == frames->at[frames->matched].stack_pointer &&
                     _Unwind_GetIP(frame) == frames->at[frames->matched].return_address;
  return frames->matched < frames->count ? _URC_NO_REASON : _URC_NORMAL_STOP;
}

// The system's unwinder must find each frame where the library does.
static void compare_unwinders(void) {
  static _Thread_local Frames frames;
  frames.count = frames.matched = 0;
  int error = rs4gc_visit_frames(NULL, note_frame, &frames);
  _Unwind_Backtrace(match_frame, &frames);
  if (error || frames.count == 0 || frames.matched != frames.count) {
    fprintf(stderr, "the unwinders agree on %zu of %zu frames: %s\n", frames.matched, frames.count, rs4gc_error_text(error));
    abort();
  }
  compared += frames.count;
}

void *__wrap_gc_alloc(size_t pointers, size_t bytes) {
  compare_unwinders();
  if (uses_fibers)
    gc_yield(&uses_fibers);
  return __real_gc_alloc(pointers, bytes);
}

static void run_part(size_t index) { (int (*[])(int)){part0, part1, part2, part3}[index](1); }

static void run_fibers(void) {
  gc_generator *fibers[PARTS];
  for (size_t i = 0; i < PARTS; i++)
    fibers[i] = gc_new_generator(run_part, i);
  for (size_t i = 0, left = PARTS; left > 0; i = (i + 1) % PARTS) {
    switches += fibers[i] != NULL;
    if (fibers[i] && !gc_next(fibers[i])) {
      fibers[i] = NULL;
      left--;
    }
  }
}

int main(int argc, char **argv) {
  uses_fibers = argc > 1 && strcmp(argv[1], "fibers") == 0;
  if (uses_fibers)
    run_fibers();
  else
    gc_run_threads(PARTS, run_part);
  fprintf(stderr, "%zu frames compared, %zu switches\n", compared, switches);
}
