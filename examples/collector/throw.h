// throw_to_pad unwinds to the nearest landing pad, and returns only if there is none.
#ifndef THROW_H
#define THROW_H

#ifdef __wasm__

static void throw_to_pad(void) {
#ifdef __wasm_exception_handling__
  static char exception;
  __builtin_wasm_throw(0, &exception); // with the tag of C++
#endif
}

#else

#include <unwind.h>

static _Unwind_Reason_Code keep_unwinding(int version, _Unwind_Action actions, _Unwind_Exception_Class class,
                                          struct _Unwind_Exception *exception, struct _Unwind_Context *frame,
                                          void *argument) {
  (void)version, (void)actions, (void)class, (void)exception, (void)frame, (void)argument;
  return _URC_NO_REASON;
}

// A forced unwind enters cleanup pads, and needs no C++ runtime.
static void throw_to_pad(void) {
  static _Thread_local struct _Unwind_Exception exception;
  _Unwind_ForcedUnwind(&exception, keep_unwinding, NULL);
}

#endif

#endif
