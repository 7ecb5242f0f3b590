// A compiler's back end in one process, on LLVM's ORC. It rewrites an LLVMModuleRef with librs4gc, packs the
// stack map of the object that ORC compiles, gives it to the runtime library, and runs main on the example collector.
//
//   jit PROGRAM.ll [FLAG OF rs4gc opt]...
#include "../../capi/rs4gc.h"
#include "../../runtime/rs4gc_roots.h"

#include <llvm-c/Core.h>
#include <llvm-c/IRReader.h>
#include <llvm-c/LLJIT.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static _Noreturn void fail(const char *complaint) {
  (void)fprintf(stderr, "jit: %s\n", complaint);
  exit(1);
}

static void llvm_must(LLVMErrorRef error) {
  if (error)
    fail(LLVMGetErrorMessage(error));
}

static void runtime_must(int error) {
  if (error)
    fail(rs4gc_error_text(error));
}

// Prints the messages of a call to librs4gc, and moves its text into a buffer of LLVM's.
static LLVMMemoryBufferRef take(int code, rs4gc_result *result) {
  (void)fputs(result->messages, stderr);
  if (code != 0)
    exit(code);
  LLVMMemoryBufferRef buffer = LLVMCreateMemoryBufferWithMemoryRangeCopy(result->text, result->size, "rs4gc");
  rs4gc_free(result);
  return buffer;
}

// Takes over the buffer.
static LLVMModuleRef parse(LLVMContextRef context, LLVMMemoryBufferRef buffer) {
  LLVMModuleRef module;
  char *complaint;
  if (LLVMParseIRInContext2(context, buffer, &module, &complaint))
    fail(complaint);
  LLVMDisposeMemoryBuffer(buffer);
  return module;
}

// Replaces a module with its rewrite, in the same context. Handles to its values do not carry over.
static LLVMModuleRef rewrite(LLVMModuleRef module, const char *const *flags) {
  char *text = LLVMPrintModuleToString(module);
  rs4gc_result result;
  int code = rs4gc_rewrite(text, strlen(text), flags, &result);
  LLVMDisposeMessage(text);
  LLVMModuleRef rewritten = parse(LLVMGetModuleContext(module), take(code, &result));
  LLVMDisposeModule(module);
  return rewritten;
}

// ORC calls this with each object, between compiling and linking it.
static LLVMErrorRef pack(void *context, LLVMMemoryBufferRef *object) {
  (void)context;
  rs4gc_result result;
  int code = rs4gc_convert(LLVMGetBufferStart(*object), LLVMGetBufferSize(*object), "packed", &result);
  LLVMDisposeMemoryBuffer(*object);
  *object = take(code, &result);
  return LLVMErrorSuccess;
}

// ORC's linker defines these symbols within each object that asks for them, if it has the section.
static const char *const bound_names[] = {"__start_rs4gc_stackmap", "__stop_rs4gc_stackmap", "__start_rs4gc_globals", "__stop_rs4gc_globals"};
enum { BOUNDS = sizeof bound_names / sizeof *bound_names };

// Adds an array of those addresses, for us to look up. Each module of a JIT needs a name of its own for it.
static void export_bounds(LLVMModuleRef module, const char *name) {
  LLVMContextRef context = LLVMGetModuleContext(module);
  LLVMValueRef bounds[BOUNDS];
  for (size_t i = 0; i < BOUNDS; i++) {
    bounds[i] = LLVMAddGlobal(module, LLVMInt8TypeInContext(context), bound_names[i]);
    LLVMSetLinkage(bounds[i], LLVMExternalWeakLinkage);
  }
  LLVMValueRef array = LLVMConstArray2(LLVMPointerTypeInContext(context, 0), bounds, BOUNDS);
  LLVMSetInitializer(LLVMAddGlobal(module, LLVMTypeOf(array), name), array);
}

// The first look-up of a module's symbol compiles and links it, and registers its unwind tables.
static uintptr_t look_up(LLVMOrcLLJITRef jit, const char *name) {
  LLVMOrcExecutorAddress address;
  llvm_must(LLVMOrcLLJITLookup(jit, &address, name));
  return (uintptr_t)address;
}

static LLVMOrcLLJITRef new_jit(void) {
  LLVMInitializeNativeTarget();
  LLVMInitializeNativeAsmPrinter();
  LLVMInitializeNativeAsmParser(); // frame roots use inline assembly
  LLVMOrcLLJITRef jit;
  llvm_must(LLVMOrcCreateLLJIT(&jit, NULL));
  LLVMOrcObjectTransformLayerSetTransform(LLVMOrcLLJITGetObjTransformLayer(jit), pack, NULL);
  return jit;
}

int main(int argc, char **argv) {
  if (argc < 2) {
    (void)fputs("usage: jit PROGRAM.ll [FLAG OF rs4gc opt]...\n", stderr);
    return 2;
  }
  LLVMOrcLLJITRef jit = new_jit();

  // A compiler would build the module here. The rewrite must know its target.
  char *path = argv[1], *complaint;
  LLVMMemoryBufferRef file;
  if (LLVMCreateMemoryBufferWithContentsOfFile(path, &file, &complaint))
    fail(complaint);
  LLVMContextRef context = LLVMContextCreate();
  LLVMModuleRef module = parse(context, file);
  LLVMSetTarget(module, LLVMOrcLLJITGetTripleString(jit));
  LLVMSetDataLayout(module, LLVMOrcLLJITGetDataLayoutStr(jit));

  argv[1] = "--roots=frame"; // the user's flags follow it, and may override it
  module = rewrite(module, (const char *const *)argv + 1);
  export_bounds(module, "jit.bounds");

  LLVMOrcThreadSafeContextRef owner = LLVMOrcCreateNewThreadSafeContextFromLLVMContext(context);
  llvm_must(LLVMOrcLLJITAddLLVMIRModule(jit, LLVMOrcLLJITGetMainJITDylib(jit), LLVMOrcCreateNewThreadSafeModule(module, owner)));
  LLVMOrcDisposeThreadSafeContext(owner);
  const char *const *bounds = (const char *const *)look_up(jit, "jit.bounds");
  int (*program)(int, char **) = (int (*)(int, char **))look_up(jit, "main");

  for (size_t i = 0; i < BOUNDS; i += 2)
    if (bounds[i])
      runtime_must(rs4gc_add_map(bounds[i], (size_t)(bounds[i + 1] - bounds[i])));
  int code = program(1, (char *[]){path, NULL});
  for (size_t i = 0; i < BOUNDS; i += 2)
    if (bounds[i])
      runtime_must(rs4gc_remove_map(bounds[i]));

  llvm_must(LLVMOrcDisposeLLJIT(jit));
  return code;
}
