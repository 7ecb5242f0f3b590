#include "rs4gc_core.h"

#if defined(_WIN32)

#include <windows.h>

void *rs4gc_map_pages(size_t size, bool will_fill) {
  (void)will_fill;
  return VirtualAlloc(NULL, size, MEM_RESERVE | MEM_COMMIT, PAGE_READWRITE);
}

void rs4gc_unmap_pages(void *start, size_t size) {
  (void)size;
  VirtualFree(start, 0, MEM_RELEASE);
}

void rs4gc_let_others_run(void) { SwitchToThread(); }

#elif defined(__unix__) || defined(__APPLE__)

#include <sched.h>
#include <sys/mman.h>

#ifndef MAP_POPULATE
#define MAP_POPULATE 0
#endif

// One fault for each page would take longer than reading a map does.
void *rs4gc_map_pages(size_t size, bool will_fill) {
  void *start = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANON | (will_fill ? MAP_POPULATE : 0), -1, 0);
  return start == MAP_FAILED ? NULL : start;
}

void rs4gc_unmap_pages(void *start, size_t size) { munmap(start, size); }

void rs4gc_let_others_run(void) { sched_yield(); }

#else // such as WebAssembly, where nothing can stop a thread inside malloc

#include <stdlib.h>

void *rs4gc_map_pages(size_t size, bool will_fill) {
  (void)will_fill;
  return calloc(1, size);
}

void rs4gc_unmap_pages(void *start, size_t size) {
  (void)size;
  free(start);
}

void rs4gc_let_others_run(void) {}

#endif
