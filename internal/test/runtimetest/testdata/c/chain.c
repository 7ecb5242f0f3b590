// Links frames by hand, as docs/linked-frames.md describes them, and prints what the library does with them.
// Objects are numbers that are never read through. With MIXED, frames at statepoints lie between the linked ones.
#include <rs4gc_roots.h>
#include <stdio.h>

enum { STEP = 0x100 };

extern void *rs4gc_global_chain;
extern uintptr_t listed[3];

typedef struct {
  void *previous;
  uintptr_t live, words[3];
} Frame;

#ifdef MIXED
uintptr_t hold(uintptr_t object, void (*action)(void));
#else
static uintptr_t hold(uintptr_t object, void (*action)(void)) { return action(), object + 3 * STEP; }
#endif

static void *move(void *object, void *unused) { return (void)unused, (char *)object + STEP; }

static void report(const char *what, int error) { printf("%s: %.30s\n", what, rs4gc_error_text(error)); }

static void show_root(const rs4gc_root *root, void *unused) { (void)unused, printf(" %lx", (unsigned long)*(uintptr_t *)root->slot); }

static int show_frame(const rs4gc_frame *frame, void *unused) {
  printf(frame->return_address ? "mapped" : "linked");
  rs4gc_visit_frame_roots(frame, show_root, unused);
  printf("\n");
  return rs4gc_move_frame_roots(frame, move, unused);
}

static int stop(const rs4gc_frame *frame, void *count) { return (void)frame, ++*(int *)count; }

static void collect(void) {
  report("visit", rs4gc_visit_frames(NULL, show_frame, NULL));
  report("move", rs4gc_move_stack_roots(move, NULL));
  rs4gc_stack stack;
  rs4gc_suspend(&stack);
  printf("heads while suspended: %d\n", !!*rs4gc_chain_address() + !!rs4gc_global_chain);
  report("suspended", rs4gc_move_suspended_roots(&stack, move, NULL));
  rs4gc_resume(&stack);
  int count = 0;
  report("stop", rs4gc_visit_frames(NULL, stop, &count));
  printf("%d visited\n", count);
}

// Its first word leads to three records, of which the first and last words are roots. Its second is a root too.
__attribute__((noinline)) static void described(void) {
  enum { WORD = sizeof(void *) };
  static uint32_t descriptor[] = {1, 2, 2, WORD, 3, 3 * WORD, 3 << 8 | WORD, 5, 0, 3 * WORD, 1, 0, 1 << 8 | WORD, 1};
  uintptr_t object[] = {7, 0x11, 7, 0x12, 0x13, 7, 0, 0x15, 7, 0x16};
  Frame frame = {rs4gc_global_chain, (uintptr_t)descriptor, {(uintptr_t)object, 0x17, 7}};
  rs4gc_chain_mark mark = rs4gc_save_chain();
  rs4gc_global_chain = &frame;
  collect();
  for (size_t i = 0; i < sizeof object / sizeof *object; i++)
    printf("%lx ", (unsigned long)object[i]);
  printf("%lx\n", (unsigned long)frame.words[1]);
  descriptor[0] = 2;
  report("later version", rs4gc_visit_frames(NULL, stop, &(int){-9}));
  rs4gc_restore_chain(mark);
}

int main(void) {
  Frame frame = {NULL, 0xb, {0x1, 7, 0x3}};
  *rs4gc_chain_address() = &frame;
  unsigned long held = hold(0x20, described);
  printf("%lx %lx %lx, held %lx, heads %d\n", (unsigned long)frame.words[0], (unsigned long)frame.words[1], (unsigned long)frame.words[2], held,
         (*rs4gc_chain_address() == &frame) + !rs4gc_global_chain);
  *rs4gc_chain_address() = NULL;
  listed[0] = listed[1] = listed[2] = 7;
  report("globals", rs4gc_move_global_roots(move, NULL));
  printf("%lx %lx %lx\n", (unsigned long)listed[0], (unsigned long)listed[1], (unsigned long)listed[2]);
  return 0;
}
