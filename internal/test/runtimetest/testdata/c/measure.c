// Prints the CPU time to load the maps, to walk a frame, and for the unwinder alone to pass one.
#include <rs4gc_roots.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>
#include <unwind.h>

enum { DEPTH = 1000, WALKS = 100, ROOTS = 3 };

void descend(long depth, void *a, void *b, void *c);

static double seconds(void) { return (double)clock() / CLOCKS_PER_SEC; }

static void *count(void *object, void *seen) {
  ++*(long *)seen;
  return (char *)object + 8;
}

static _Unwind_Reason_Code pass(struct _Unwind_Context *frame, void *unused) {
  (void)frame, (void)unused;
  return _URC_NO_REASON;
}

// callgrind counts the instructions of this function.
__attribute__((noipa)) void walk_often(long *seen) {
  for (int i = 0; i < WALKS; i++) {
    if (rs4gc_move_stack_roots(count, seen) != RS4GC_OK)
      abort();
  }
}

void *measure(void) {
  long seen = 0;
  double start = seconds();
  walk_often(&seen);
  double walked = seconds();
  for (int i = 0; i < WALKS; i++)
    _Unwind_Backtrace(pass, NULL);
  double unwound = seconds();
  if (seen != (long)WALKS * DEPTH * ROOTS)
    abort();
  printf("%f ns/frame\n%f unwinder-ns/frame\n", (walked - start) * 1e9 / WALKS / DEPTH, (unwound - walked) * 1e9 / WALKS / DEPTH);
  return NULL;
}

int main(void) {
  static long objects[ROOTS];
  double start = seconds();
  if (rs4gc_load_maps() != RS4GC_OK)
    abort();
  printf("%f load-ms\n", (seconds() - start) * 1e3);
  descend(DEPTH, &objects[0], &objects[1], &objects[2]);
}
