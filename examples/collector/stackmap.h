// Finds the GC pointers on the stack, by LLVM's stack map.
#ifndef STACKMAP_H
#define STACKMAP_H

// Reads the stack map of the running executable.
void stackmap_load(void);

// Replaces each base on the stack with move(base), and shifts the pointers
// derived from it by the same distance.
void stackmap_relocate(char *(*move)(char *base));

// Prints a message and aborts.
_Noreturn void gc_fail(const char *format, ...) __attribute__((format(printf, 1, 2)));

#endif
