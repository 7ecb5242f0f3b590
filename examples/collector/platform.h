// What gc.c needs of the system. WebAssembly has no threads here, and only glibc has fibers.
#ifndef PLATFORM_H
#define PLATFORM_H

#include <stddef.h>
#include <stdlib.h>
#include <string.h>

// new_pages returns zeroed memory or null. spoil_pages makes any use of it go wrong, until free_pages.
#if defined(_WIN32)

#include <windows.h>

static inline char *new_pages(size_t size) { return VirtualAlloc(NULL, size, MEM_RESERVE | MEM_COMMIT, PAGE_READWRITE); }
static inline void spoil_pages(char *start, size_t size) { VirtualFree(start, size, MEM_DECOMMIT); }
static inline void free_pages(char *start, size_t size) { (void)size, VirtualFree(start, 0, MEM_RELEASE); }

#elif defined(__wasm__)

static inline char *new_pages(size_t size) { return calloc(1, size); }
static inline void spoil_pages(char *start, size_t size) { memset(start, 0xdb, size); }
static inline void free_pages(char *start, size_t size) { (void)size, free(start); }

#else

#include <sys/mman.h>

static inline char *map_pages(char *start, size_t size, int protection, int flags) {
  char *memory = mmap(start, size, protection, flags | MAP_PRIVATE | MAP_ANON | MAP_NORESERVE, -1, 0);
  return memory == MAP_FAILED ? NULL : memory;
}

static inline char *new_pages(size_t size) { return map_pages(NULL, size, PROT_READ | PROT_WRITE, 0); }
static inline void spoil_pages(char *start, size_t size) { map_pages(start, size, PROT_NONE, MAP_FIXED); }
static inline void free_pages(char *start, size_t size) { munmap(start, size); }

#endif

// One lock, and one condition on which to wait for any change under it.
#ifdef __wasm__

static inline void lock(void) {}
static inline void unlock(void) {}
static inline void await_change(void) { abort(); }
static inline void announce_change(void) {}

#else

#include <pthread.h>

static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
static pthread_cond_t changed = PTHREAD_COND_INITIALIZER;

static inline void lock(void) { pthread_mutex_lock(&mutex); }
static inline void unlock(void) { pthread_mutex_unlock(&mutex); }
static inline void await_change(void) { pthread_cond_wait(&changed, &mutex); }
static inline void announce_change(void) { pthread_cond_broadcast(&changed); }

#endif

#endif
