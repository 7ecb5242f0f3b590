// Finds the tables of globals outside Linux. Nothing here keeps a library from being unloaded meanwhile.
#include "rs4gc_core.h"

#ifndef __linux__

// Only its contents tell a table from the one that was at its address before.
static int visit_section(Range section, TableVisitor visit, void *context) {
  return section.size > 0 ? visit(section, hash_range(0, section), context) : RS4GC_OK;
}

#if defined(_WIN32)

#include <windows.h>

#include <psapi.h>

static int each_table(TableVisitor visit, void *context) {
  HMODULE modules[1024];
  DWORD size;
  if (!K32EnumProcessModules(GetCurrentProcess(), modules, sizeof modules, &size) || size > sizeof modules)
    return RS4GC_NO_MEMORY;
  int error = RS4GC_OK;
  for (size_t i = 0; i < size / sizeof *modules && !error; i++) {
    uintptr_t base = (uintptr_t)modules[i];
    const IMAGE_NT_HEADERS *headers = (const IMAGE_NT_HEADERS *)(base + (uintptr_t)((const IMAGE_DOS_HEADER *)base)->e_lfanew);
    const IMAGE_SECTION_HEADER *section = IMAGE_FIRST_SECTION(headers);
    for (WORD left = headers->FileHeader.NumberOfSections; left > 0 && !error; left--, section++) {
      if (strncmp((const char *)section->Name, ".rs4gc", sizeof section->Name) == 0)
        error = visit_section((Range){base + section->VirtualAddress, section->Misc.VirtualSize}, visit, context);
    }
  }
  return error;
}

#elif defined(__APPLE__)

#include <mach-o/dyld.h>
#include <mach-o/getsect.h>

static int each_table(TableVisitor visit, void *context) {
  int error = RS4GC_OK;
  for (uint32_t i = 0; i < _dyld_image_count() && !error; i++) {
    const void *header = _dyld_get_image_header(i);
    unsigned long size = 0;
    const uint8_t *start = header ? getsectiondata(header, "__DATA", "__rs4gc_globals", &size) : NULL;
    error = visit_section((Range){(uintptr_t)start, start ? size : 0}, visit, context);
  }
  return error;
}

#else // WebAssembly, and ELF elsewhere: the file that has this library

extern const char __start_rs4gc_globals[] __attribute__((weak)), __stop_rs4gc_globals[] __attribute__((weak));

static int each_table(TableVisitor visit, void *context) {
  uintptr_t start = (uintptr_t)__start_rs4gc_globals;
  return visit_section((Range){start, (uintptr_t)__stop_rs4gc_globals - start}, visit, context);
}

#endif

int rs4gc_each_loaded_table(Hold hold, TableVisitor visit, void *context) {
  (void)hold;
  return each_table(visit, context);
}

int rs4gc_hold_files(HeldAction action, void *context) { return action((Hold){0}, context); }

int rs4gc_load_maps(void) { return RS4GC_OK; }

#endif
