// Walks stacks of unusual shapes. Each argument names a case, which prints its result and how often the
// root of `hold`, in walks.ll, was moved. Objects are numbers that are never read through.
#define _GNU_SOURCE
#include <dlfcn.h>
#include <link.h>
#include <pthread.h>
#include <rs4gc_roots.h>
#include <semaphore.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/time.h>
#include <sys/wait.h>
#include <ucontext.h>
#include <unistd.h>

enum { OBJECT = 0x1000, STEP = 0x100 };

typedef void Action(void);
typedef uintptr_t Holder(uintptr_t object, Action *action);
Holder hold, hold_nested, hold_in_leaf_call, spin, spin_with_no_safepoint, suspend_directly;
volatile int has_walked;
rs4gc_stack parked;

static int result;

static void *move(void *object, void *unused) { return (void)unused, (char *)object + STEP; }

static void walk_own(void) {
  result = rs4gc_move_stack_roots(move, NULL);
  has_walked = 1;
}

static void *walk_parked(void *unused) {
  result = rs4gc_move_suspended_roots(&parked, move, NULL);
  has_walked = 1;
  return unused;
}

static void on_thread(void *(*body)(void *)) {
  pthread_t thread;
  pthread_create(&thread, NULL, body, NULL);
  pthread_join(thread, NULL);
}

static void have_parked_walked(void) { on_thread(walk_parked); }

static void walk_from_thread(void) {
  rs4gc_suspend(&parked);
  have_parked_walked();
  rs4gc_resume(&parked);
}

// One of the two ways above.
static Action *walk = walk_own;

// ---- Native frames that no rule describes ----

#ifdef __x86_64__
#define ENTER "push %r12\n.cfi_adjust_cfa_offset 8\n.cfi_offset r12, -16\nmov %rsp, %r12\n"
#define CALL "sub $64, %rsp\ncall *%rdi\nmov %r12, %rsp\npop %r12\nret\n"
#define CFA_REGISTER ".cfi_def_cfa r12, 16\n"
#define CFA_WITH_OR ".cfi_escape 0x0f, 5, 0x77, 0xd0, 0, 0x30, 0x21\n"
#define OWN_CALLER ".cfi_def_cfa rsp, 0\n"
#define BARE "push %rax\ncall *%rdi\npop %rax\nret\n"
#else
#define ENTER "stp x20, x30, [sp, #-16]!\n.cfi_def_cfa_offset 16\n.cfi_offset x20, -16\n.cfi_offset x30, -8\nmov x20, sp\n"
#define CALL "sub sp, sp, #64\nblr x0\nmov sp, x20\nldp x20, x30, [sp], #16\nret\n"
#define CFA_REGISTER ".cfi_def_cfa x20, 16\n"
#define CFA_WITH_OR ".cfi_escape 0x0f, 5, 0x8f, 0xd0, 0, 0x30, 0x21\n"
#define OWN_CALLER ".cfi_def_cfa sp, 0\n.cfi_escape 0x16, 30, 2, 0x8e, 0\n"
#define BARE "str x30, [sp, #-16]!\nblr x0\nldr x30, [sp], #16\nret\n"
#endif
#define FRAME(name, table) #name ":\n.cfi_startproc\n" ENTER table CALL ".cfi_endproc\n"
__asm__(".pushsection .text\n" FRAME(in_other_register, CFA_REGISTER) FRAME(in_rare_expression, CFA_WITH_OR)
            FRAME(in_endless_frame, OWN_CALLER) "in_bare_frame:\n" BARE ".popsection");
void in_other_register(Action *), in_rare_expression(Action *), in_endless_frame(Action *), in_bare_frame(Action *);

static void plain(void) { walk(); }
static void other_register(void) { in_other_register(walk); }
static void rare_expression(void) { in_rare_expression(walk); }
static void endless(void) { in_endless_frame(walk); }
static void bare(void) { in_bare_frame(walk); }

// On x86-64, gcc describes this frame by expressions.
static void realigned(void) {
  _Alignas(64) volatile char fixed[64];
  volatile char varying[has_walked + 9];
  fixed[0] = varying[0] = 0;
  walk();
  fixed[0] = varying[0];
}

static int compare_after_walk(const void *a, const void *b) { return (void)a, (void)b, has_walked ? 0 : (walk(), 0); }
static void sorting(void) { qsort((int[2]){0}, 2, sizeof(int), compare_after_walk); }

// ---- Signals ----

static void on_alarm(int number) { (void)number, walk(); }

static void set_alarm(void) {
  static char memory[1 << 18];
  sigaltstack(&(stack_t){.ss_sp = memory, .ss_size = sizeof memory}, NULL);
  sigaction(SIGVTALRM, &(struct sigaction){.sa_handler = on_alarm, .sa_flags = SA_ONSTACK}, NULL);
  setitimer(ITIMER_VIRTUAL, &(struct itimerval){.it_value.tv_usec = 20000}, NULL);
}

static void interrupted(void) {
  for (set_alarm(); !has_walked;) {
  }
}

static uintptr_t spin_unmapped(uintptr_t object, Action *action) { return action(), spin_with_no_safepoint(object, NULL); }

// ---- Locks that other threads hold ----

static sem_t is_inside, may_leave;

static int stay(struct dl_phdr_info *info, size_t size, void *unused) {
  (void)info, (void)size, (void)unused;
  sem_post(&is_inside);
  return sem_wait(&may_leave) + 1;
}

static void *stay_in_loader(void *unused) { return dl_iterate_phdr(stay, NULL), unused; }

static void with_loader_held(Action *action) {
  pthread_t thread;
  sem_init(&is_inside, 0, 0);
  sem_init(&may_leave, 0, 0);
  pthread_create(&thread, NULL, stay_in_loader, NULL);
  sem_wait(&is_inside);
  action();
  sem_post(&may_leave);
  pthread_join(thread, NULL);
}

static void walk_all(void) {
  walk();
  result = result ? result : rs4gc_move_global_roots(move, NULL);
}

static void loader_held(void) { with_loader_held(walk_all); }
static void loader_held_for_stack(void) { with_loader_held(walk); }

static uintptr_t hold_in_plugin(uintptr_t object, Action *action) {
  return ((Holder *)dlsym(dlopen("./plugin.so", RTLD_NOW), "hold"))(object, action);
}

// The child of a fork walks while its parent's other thread is in the middle of a walk.
static int wait_in_walk(const rs4gc_frame *frame, void *unused) { return (void)frame, stay(NULL, 0, unused); }
static void visit_and_wait(void) { rs4gc_visit_frames(NULL, wait_in_walk, NULL); }
static void *stay_in_walk(void *unused) { return hold(OBJECT, visit_and_wait), unused; }

static void forked(void) {
  pthread_t thread;
  sem_init(&is_inside, 0, 0);
  sem_init(&may_leave, 0, 0);
  pthread_create(&thread, NULL, stay_in_walk, NULL);
  sem_wait(&is_inside);
  if (fork() == 0) {
    walk_all();
    _exit(result);
  }
  wait(&result);
  sem_post(&may_leave);
  pthread_join(thread, NULL);
}

// ---- The ends of stacks ----

static uintptr_t held;
static void hold_here(void) { held = hold(OBJECT, walk); }
static void *hold_on_thread(void *unused) { return hold_here(), unused; }
static uintptr_t in_thread(uintptr_t object, Action *action) { return (void)object, (void)action, on_thread(hold_on_thread), held; }

static uintptr_t in_context(uintptr_t object, Action *action) {
  (void)object, (void)action;
#ifdef __GLIBC__
  static char memory[1 << 17];
  static ucontext_t outer, inner;
  getcontext(&inner);
  inner.uc_stack = (stack_t){.ss_sp = memory, .ss_size = sizeof memory};
  inner.uc_link = &outer;
  makecontext(&inner, hold_here, 0);
  swapcontext(&outer, &inner);
#endif
  return held;
}

// ---- One frame at a time ----

static void show_root(const rs4gc_root *root, void *unused) {
  (void)unused;
  printf(" %#lx<-%#lx:%zu", *(unsigned long *)root->slot, *(unsigned long *)root->base_slot, root->size);
}

// Moves only the roots of the first two frames.
static int show_frame(const rs4gc_frame *frame, void *last) {
  printf("id %d%s:", (int)frame->id, frame->stack_pointer > *(void **)last ? "" : " out of order");
  rs4gc_visit_frame_roots(frame, show_root, NULL);
  printf("\n");
  *(void **)last = frame->stack_pointer;
  return rs4gc_move_frame_roots(frame, move, NULL) || frame->id == 20;
}

static void show(void) {
  result = rs4gc_visit_frames(NULL, show_frame, &(void *){NULL});
  printf("globals:");
  result = result ? result : rs4gc_visit_global_roots(show_root, NULL);
  printf("\n");
}

static void resumed(void) {
  rs4gc_suspend(&parked);
  rs4gc_resume(&parked);
  walk_parked(NULL);
}

static const struct {
  const char *name;
  Holder *holder;
  Action *action;
} cases[] = {
    {"plain", hold, plain},
    {"other-register", hold, other_register},
    {"rare-expression", hold, rare_expression},
    {"realigned", hold, realigned},
    {"endless", hold, endless},
    {"bare", hold, bare},
    {"sorting", hold, sorting},
    {"signal-in-native", hold, interrupted},
    {"signal-in-managed", spin, set_alarm},
    {"signal-in-unmapped", spin_unmapped, set_alarm},
    {"leaf-call", hold_in_leaf_call, plain},
    {"loader-held", hold, loader_held},
    {"loader-held-in-plugin", hold_in_plugin, loader_held_for_stack},
    {"forked", hold, forked},
    {"thread", in_thread, NULL},
    {"context", in_context, NULL},
    {"show", hold_nested, show},
    {"resumed", hold, resumed},
    {"suspended-by-managed", suspend_directly, have_parked_walked},
};

__attribute__((constructor(101))) static void start(void) { hold_here(); }

int main(int argc, char **argv) {
  alarm(60);
  if (result || held != OBJECT + STEP)
    printf("constructor: %s\n", rs4gc_error_text(result));
  for (int i = 1; i < argc; i++) {
    if (strcmp(argv[i], "suspended") == 0)
      walk = walk_from_thread;
    for (size_t c = 0; c < sizeof cases / sizeof *cases; c++) {
      if (strcmp(argv[i], cases[c].name) != 0)
        continue;
      has_walked = 0;
      uintptr_t moved = cases[c].holder(OBJECT, cases[c].action);
      printf("%s: moved %d, %.35s\n", argv[i], (int)(moved - OBJECT) / STEP, rs4gc_error_text(result));
    }
  }
}
