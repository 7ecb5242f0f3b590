// A compiler's back end in one process: it rewrites an LLVMModuleRef with librs4gc, compiles it in
// memory, gives the stack map to the runtime library, and runs main on the example collector.
//
//   jit PROGRAM.ll [FLAG OF rs4gc opt]...
#include "../../capi/rs4gc.h"
#include "../../runtime/rs4gc_roots.h"

#include <llvm-c/Core.h>
#include <llvm-c/ExecutionEngine.h>
#include <llvm-c/IRReader.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

static _Noreturn void fail(const char *complaint) {
  (void)fprintf(stderr, "jit: %s\n", complaint);
  exit(1);
}

// Takes over the buffer.
static LLVMModuleRef parse(LLVMContextRef context, LLVMMemoryBufferRef buffer) {
  LLVMModuleRef module;
  char *complaint;
  if (LLVMParseIRInContext(context, buffer, &module, &complaint))
    fail(complaint);
  return module;
}

// Replaces a module with its rewrite, in the same context. Handles to its values do not carry over.
static LLVMModuleRef rewrite(LLVMModuleRef module, const char *const *flags) {
  char *text = LLVMPrintModuleToString(module);
  rs4gc_result result;
  int code = rs4gc_rewrite(text, strlen(text), flags, &result);
  LLVMDisposeMessage(text);
  (void)fputs(result.messages, stderr);
  if (code != 0)
    exit(code);

  LLVMMemoryBufferRef buffer = LLVMCreateMemoryBufferWithMemoryRangeCopy(result.text, result.size, "rewritten");
  rs4gc_free(&result);
  LLVMModuleRef rewritten = parse(LLVMGetModuleContext(module), buffer);
  LLVMDisposeModule(module);
  return rewritten;
}

// LLVM's C API tells where a section is only to whoever allocates it.
enum { ROOM = 1 << 28, MAX_MAPS = 2 };
typedef struct {
  uint8_t *start;
  size_t size;
} Span;
typedef struct {
  Span code, data; // neighbours, each with ROOM to grow
  Span maps[MAX_MAPS];
  size_t map_count;
} Image;

static uint8_t *extend(Span *span, size_t size, size_t alignment) {
  size_t padding = alignment ? -(uintptr_t)(span->start + span->size) % alignment : 0;
  if (padding + size > ROOM - span->size)
    fail("the program is too large");
  span->size += padding + size;
  return span->start + span->size - size;
}

static uint8_t *code_section(void *context, uintptr_t size, unsigned alignment, unsigned id, const char *name) {
  (void)id, (void)name;
  return extend(&((Image *)context)->code, size, alignment);
}

static uint8_t *data_section(void *context, uintptr_t size, unsigned alignment, unsigned id, const char *name,
                             LLVMBool is_constant) {
  (void)id, (void)is_constant;
  Image *image = context;
  uint8_t *section = extend(&image->data, size, alignment);
  if (strcmp(name, ".llvm_stackmaps") == 0 || strcmp(name, "rs4gc_globals") == 0) {
    if (image->map_count == MAX_MAPS)
      fail("the program has too many maps");
    image->maps[image->map_count++] = (Span){section, size};
  }
  return section;
}

static LLVMBool finalize(void *context, char **complaint) {
  (void)complaint;
  Span code = ((Image *)context)->code;
  if (mprotect(code.start, ROOM, PROT_READ | PROT_EXEC) != 0)
    fail("cannot make the code executable");
  __builtin___clear_cache((char *)code.start, (char *)code.start + code.size);
  return false;
}

static void unmap(void *context) { munmap(((Image *)context)->code.start, (size_t)2 * ROOM); }

// Takes over the module. The engine registers the unwind tables, by which the runtime library walks.
static LLVMExecutionEngineRef new_engine(LLVMModuleRef module, Image *image) {
  uint8_t *memory = mmap(NULL, (size_t)2 * ROOM, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
  if (memory == MAP_FAILED)
    fail("out of memory");
  *image = (Image){.code = {memory, 0}, .data = {memory + ROOM, 0}};

  LLVMLinkInMCJIT();
  LLVMInitializeNativeTarget();
  LLVMInitializeNativeAsmPrinter();
  LLVMInitializeNativeAsmParser(); // frame roots use inline assembly

  struct LLVMMCJITCompilerOptions options;
  LLVMInitializeMCJITCompilerOptions(&options, sizeof options);
  options.OptLevel = 2;
  options.MCJMM = LLVMCreateSimpleMCJITMemoryManager(image, code_section, data_section, finalize, unmap);
  LLVMExecutionEngineRef engine;
  char *complaint;
  if (LLVMCreateMCJITCompilerForModule(&engine, module, &options, sizeof options, &complaint))
    fail(complaint);
  return engine;
}

static void must(int error) {
  if (error)
    fail(rs4gc_error_text(error));
}

int main(int argc, char **argv) {
  if (argc < 2) {
    (void)fputs("usage: jit PROGRAM.ll [FLAG OF rs4gc opt]...\n", stderr);
    return 2;
  }
  // A compiler would build the module here.
  LLVMContextRef context = LLVMContextCreate();
  LLVMMemoryBufferRef file;
  char *complaint;
  if (LLVMCreateMemoryBufferWithContentsOfFile(argv[1], &file, &complaint))
    fail(complaint);
  LLVMModuleRef module = parse(context, file);

  module = rewrite(module, (const char *const *)argv + 2);

  Image image;
  LLVMExecutionEngineRef engine = new_engine(module, &image);
  int (*program)(int, char **) = (int (*)(int, char **))LLVMGetFunctionAddress(engine, "main");
  if (LLVMExecutionEngineGetErrMsg(engine, &complaint))
    fail(complaint);
  if (!program)
    fail("the program has no main");

  // Only now are the addresses in the maps filled in.
  for (size_t i = 0; i < image.map_count; i++)
    must(rs4gc_add_map(image.maps[i].start, image.maps[i].size));
  int code = program(1, (char *[]){argv[1], NULL});
  for (size_t i = 0; i < image.map_count; i++)
    must(rs4gc_remove_map(image.maps[i].start));

  LLVMDisposeExecutionEngine(engine);
  LLVMContextDispose(context);
  return code;
}
