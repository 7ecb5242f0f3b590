#include "rs4gc_roots.h"

const char *rs4gc_error_text(int error) {
  switch (error) {
  case RS4GC_OK:
    return "no error";
  case RS4GC_DAMAGED_MAP:
    return "a stack map is damaged";
  case RS4GC_UNKNOWN_VERSION:
    return "a stack map has a version that this library does not know";
  case RS4GC_UNSUPPORTED_ROOT:
    return "a root is not a pointer of 4 or 8 bytes in the frame, or its new address does not fit";
  case RS4GC_AMBIGUOUS_MAP:
    return "stack maps disagree about a function that is defined twice; use rs4gc stackmap --to=packed";
  case RS4GC_UNREADABLE_FILE:
    return "cannot read the section headers of a loaded file; use rs4gc stackmap --to=packed";
  case RS4GC_CANNOT_UNWIND:
    return "a frame has no unwind table; mark its function uwtable, or register a JIT's .eh_frame";
  case RS4GC_NO_MEMORY:
    return "out of memory";
  case RS4GC_NO_SUCH_MAP:
    return "no map was added from that address";
  case RS4GC_LOST_MAP:
    return "a stack map is missing, as LLVM's is after --gc-sections; use rs4gc build or rs4gc stackmap --to=packed";
  case RS4GC_NOT_AT_SAFEPOINT:
    return "a managed frame is not at a safepoint, as after a signal or in a leaf call; let it run on, and try again";
  case RS4GC_NOT_SUSPENDED:
    return "the stack is not suspended; call rs4gc_suspend from native code first";
  case RS4GC_BROKEN_CHAIN:
    return "the chain has a frame that is gone; after a catch or a longjmp, call rs4gc_restore_chain, or rewrite that code with --chain";
  case RS4GC_CHANGED_THREAD:
    return "a stack has resumed on another thread, which linked frames cannot follow here; rewrite them with --chain=call";
  default:
    return "unknown error";
  }
}
