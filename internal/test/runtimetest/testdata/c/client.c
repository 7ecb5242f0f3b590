// A stand-in for a collector. Its objects are numbers that are never read through, and
// each walk adds STEP to every one, so a root that is missed or moved twice shows.
//
// Each argument is a step: "call:NAME" calls a function of the program or of the open library with the
// object 0x1000 and prints what it returns; the others are in `step` below.
#define _GNU_SOURCE
#include <dlfcn.h>
#include <pthread.h>
#include <rs4gc_roots.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { OBJECT = 0x1000, STEP = 0x100, THREADS = 4, ROUNDS = 300 };

typedef uintptr_t (*Function)(uintptr_t object);

static void *library = RTLD_DEFAULT;
static _Thread_local int is_walking, is_quiet;

void *__libc_malloc(size_t size);

void *malloc(size_t size) {
  if (is_walking)
    abort();
  return __libc_malloc(size);
}

static void *move(void *object, void *seen) {
  if (!object)
    abort();
  ++*(long *)seen;
  return (char *)object + STEP;
}

static void report(const char *what, int error) {
  if (error)
    printf("%s: %s\n", what, rs4gc_error_text(error));
}

// Compiled code calls this.
void collect(void) {
  long on_stack = 0, in_globals = 0;
  is_walking = 1;
  int stack_error = rs4gc_move_stack_roots(move, &on_stack);
  int globals_error = rs4gc_move_global_roots(move, &in_globals);
  is_walking = 0;
  report("stack", stack_error);
  report("globals", globals_error);
  if (!is_quiet)
    printf("%ld on the stack, %ld in globals\n", on_stack, in_globals);
}

static void *must(void *found) {
  if (!found) {
    fprintf(stderr, "%s\n", dlerror());
    exit(1);
  }
  return found;
}

static atomic_int stops;

static void *walk_often(void *function) {
  is_quiet = 1;
  uintptr_t first = ((Function)function)(OBJECT);
  while (!stops) {
    if (first == OBJECT || ((Function)function)(OBJECT) != first)
      abort();
    report("load", rs4gc_load_maps());
  }
  return NULL;
}

// Adds and removes a JIT's table of one global, and keeps a few earlier ones, so that the index grows and has gaps.
static void churn(int round) {
  static uintptr_t tables[16][5], globals[16];
  uintptr_t *table = tables[round % 16];
  if (round >= 16 && rs4gc_remove_map(table) != RS4GC_OK)
    abort();
  memcpy(table, (uintptr_t[]){0x100004701, (uintptr_t)&globals[round % 16], 1, 8, 8}, sizeof tables[0]);
  report("add", rs4gc_add_map(table, sizeof tables[0]));
}

// Opens, calls and closes a library again and again, while other threads walk.
static void race(const char *path) {
  pthread_t threads[THREADS];
  for (int i = 0; i < THREADS; i++)
    pthread_create(&threads[i], NULL, walk_often, must(dlsym(RTLD_DEFAULT, "keep")));
  is_quiet = 1;
  for (int round = 0; round < ROUNDS; round++) {
    void *opened = must(dlopen(path, RTLD_NOW));
    if (((Function)must(dlsym(opened, "plugin")))(OBJECT) != OBJECT + STEP)
      abort();
    dlclose(opened);
    churn(round);
  }
  stops = 1;
  for (int i = 0; i < THREADS; i++)
    pthread_join(threads[i], NULL);
}

// Adds a file's bytes, less so many at the end, as a JIT would add a section.
static void add(const char *path, size_t cut) {
  static char bytes[1 << 16];
  FILE *file = must(fopen(path, "rb"));
  int error = rs4gc_add_map(bytes, fread(bytes, 1, sizeof bytes, file) - cut);
  fclose(file);
  printf("%s: %s\n", path, rs4gc_error_text(error ? error : rs4gc_remove_map(bytes)));
}

static void collect_and_exit(int signal_number) {
  (void)signal_number;
  collect();
  exit(0);
}

static void step(const char *verb, const char *operand) {
  if (strcmp(verb, "call") == 0)
    printf("%#lx\n", ((Function)must(dlsym(library, operand)))(OBJECT));
  else if (strcmp(verb, "load") == 0)
    report("load", rs4gc_load_maps());
  else if (strcmp(verb, "open") == 0)
    library = must(dlopen(operand, RTLD_NOW));
  else if (strcmp(verb, "close") == 0)
    dlclose(library);
  else if (strcmp(verb, "delete") == 0)
    unlink(operand);
  else if (strcmp(verb, "replace") == 0)
    rename("replacement.so", operand);
  else if (strcmp(verb, "catch-trap") == 0)
    signal(SIGILL, collect_and_exit);
  else if (strcmp(verb, "race") == 0)
    race(operand);
  else if (strcmp(verb, "add") == 0 || strcmp(verb, "add-short") == 0)
    add(operand, verb[3] != 0);
  else
    abort();
}

int main(int argc, char **argv) {
  for (int i = 1; i < argc; i++) {
    const char *verb = strsep(&argv[i], ":");
    step(verb, argv[i]);
  }
}
