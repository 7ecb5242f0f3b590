// Compiles a rewritten module in memory, adds its map, runs it, and removes the map.
#include <llvm-c/Core.h>
#include <llvm-c/ExecutionEngine.h>
#include <llvm-c/IRReader.h>
#include <rs4gc_roots.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

enum { ROOM = 1 << 28, ALIGNMENT = 64 };

static uint8_t *next, *map;
static size_t map_size;

static void require(int holds, const char *complaint) {
  if (!holds) {
    fprintf(stderr, "jit: %s\n", complaint);
    exit(1);
  }
}

static uint8_t *code_section(void *unused, uintptr_t size, unsigned alignment, unsigned id, const char *name) {
  (void)unused, (void)id;
  require(alignment <= ALIGNMENT, "a section is aligned too strictly");
  uint8_t *section = next;
  next += (size / ALIGNMENT + 1) * ALIGNMENT;
  if (strcmp(name, ".llvm_stackmaps") == 0) {
    map = section;
    map_size = size;
  }
  return section;
}

static uint8_t *data_section(void *unused, uintptr_t size, unsigned alignment, unsigned id, const char *name, LLVMBool is_constant) {
  (void)is_constant;
  return code_section(unused, size, alignment, id, name);
}

static LLVMBool finalize(void *unused, char **complaint) {
  (void)unused, (void)complaint;
  return 0;
}

static void destroy(void *unused) { (void)unused; }

int main(int argc, char **argv) {
  require(argc == 2, "name a module");
  next = mmap(NULL, ROOM, PROT_READ | PROT_WRITE | PROT_EXEC, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
  require(next != MAP_FAILED, "out of memory");
  LLVMLinkInMCJIT();
  LLVMInitializeNativeTarget();
  LLVMInitializeNativeAsmPrinter();
  LLVMInitializeNativeAsmParser();

  char *complaint = NULL;
  LLVMMemoryBufferRef text;
  LLVMModuleRef module;
  LLVMExecutionEngineRef engine;
  struct LLVMMCJITCompilerOptions options;
  LLVMInitializeMCJITCompilerOptions(&options, sizeof options);
  options.OptLevel = 2;
  options.MCJMM = LLVMCreateSimpleMCJITMemoryManager(NULL, code_section, data_section, finalize, destroy);
  int failed = LLVMCreateMemoryBufferWithContentsOfFile(argv[1], &text, &complaint) ||
               LLVMParseIRInContext(LLVMContextCreate(), text, &module, &complaint) ||
               LLVMCreateMCJITCompilerForModule(&engine, module, &options, sizeof options, &complaint);
  require(!failed, complaint);
  int (*run_all)(int) = (int (*)(int))LLVMGetFunctionAddress(engine, "run_all");

  int error = rs4gc_add_map(map, map_size);
  require(!error, rs4gc_error_text(error));
  run_all(1);
  require(rs4gc_remove_map(map) == RS4GC_OK, "cannot remove the map");
  require(rs4gc_remove_map(map) == RS4GC_NO_SUCH_MAP, "the map is still there");
}
