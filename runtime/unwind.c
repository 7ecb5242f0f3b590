// The ways to step from a frame to its caller's.
#include "rs4gc_unwind.h"

#if READS_MAPS

#include <errno.h>
#include <signal.h>
#include <sys/syscall.h>
#include <ucontext.h>
#include <unistd.h>
#include <unwind.h>

#ifndef __GLIBC__
#pragma weak _Unwind_Backtrace
#pragma weak _Unwind_GetCFA
#pragma weak _Unwind_GetGR
#pragma weak _Unwind_GetIP
#endif

// ---- Rows ----

#ifdef __x86_64__
// A function that tail-calls one with more stack arguments starts by making room for them. If it then saves the
// frame pointer, llc 15 and 16 describe that as if it had come first. Returns the room that such a table leaves out.
static int32_t forgotten_room(const Fde *fde) {
  static const uint8_t SAVES_FIRST[] = {0x0e, 16, 0x80 | FRAME_POINTER, 2}; // after an advance: CFA = SP + 16, FP at CFA - 16
  static const uint32_t ENDBR64 = 0xfa1e0ff3;
  enum { ADVANCE_PAST_PUSH = 0x41, SUB_BYTE = 0xec8348, SUB_LONG = 0xec8148 };
  Input in = fde->instructions;
  if (read_field(&in, 1) == ADVANCE_PAST_PUSH || read_field(&in, sizeof SAVES_FIRST) != field_at(SAVES_FIRST, sizeof SAVES_FIRST) ||
      fde->code.size < 12 || !rs4gc_is_readable(fde->code.start))
    return 0;
  uint64_t code = word_at(fde->code.start);
  if ((uint32_t)code == ENDBR64)
    code = word_at(fde->code.start + 4);
  return (code & 0xffffff) == SUB_BYTE ? (int8_t)(code >> 24) : (code & 0xffffff) == SUB_LONG ? (int32_t)(code >> 24) : 0;
}
#else
#define forgotten_room(fde) 0
#endif

static bool find_row(const Fde *fde, uintptr_t instruction, Row *row) {
  if (!rs4gc_find_row(fde, instruction, row))
    return false;
  if (row->cfa.kind == IN_REGISTER && row->cfa.operand == FRAME_POINTER) {
    int32_t room = forgotten_room(fde);
    row->cfa_offset += room;
    row->saved[FRAME_POINTER].operand -= room;
  }
  return true;
}

// ---- Rules ----

enum { MOST_CFA_WORDS = (1 << 20) - 1, MOST_SAVED_WORDS = (1 << 13) - 1 };

static bool is_words(int64_t bytes, int64_t most) { return bytes > 0 && bytes % 8 == 0 && bytes / 8 <= most; }

static bool is_below_cfa(Saved saved) { return saved.kind == AT_OFFSET && is_words(-(int64_t)saved.operand, MOST_SAVED_WORDS); }

static uint64_t words_below_cfa(Saved saved) { return (uint64_t)(-saved.operand / 8); }

Rule rs4gc_rule_of(const Fde *fde, uintptr_t instruction) {
  Row row;
  Rule rule = {0};
  if (fde->is_signal_frame || !find_row(fde, instruction, &row))
    return rule;
  Saved return_address = row.saved[fde->return_column], frame = row.saved[FRAME_POINTER], base = row.saved[BASE_POINTER];
  if (return_address.kind == UNDEFINED)
    return OUTERMOST;
  uint32_t reg = (uint32_t)row.cfa.operand;
  if (row.cfa.kind == IN_REGISTER && reg < REGISTER_COUNT && FRAME_REGISTERS >> reg & 1 &&
      is_words(row.cfa_offset, MOST_CFA_WORDS) && row.saved[STACK_POINTER].kind == UNCHANGED && is_below_cfa(return_address) &&
      (frame.kind == UNCHANGED || is_below_cfa(frame)) && (base.kind == UNCHANGED || is_below_cfa(base))) {
    rule.words.reg = reg & 31;
    rule.words.cfa = (uint64_t)row.cfa_offset / 8 & MOST_CFA_WORDS;
    rule.words.frame_pointer = words_below_cfa(frame) & MOST_SAVED_WORDS;
    rule.words.base_pointer = words_below_cfa(base) & MOST_SAVED_WORDS;
    rule.words.return_address = words_below_cfa(return_address) & MOST_SAVED_WORDS;
  }
  return rule;
}

// ---- Any row ----

// Finds the caller's value of a register, and returns whether it could.
static bool restore(const Registers *frame, const Fde *fde, Saved saved, uintptr_t cfa, uintptr_t *value) {
  switch (saved.kind) {
  case AT_OFFSET:
  case IS_OFFSET:
    *value = cfa + (uintptr_t)saved.operand;
    break;
  case AT_EXPRESSION:
  case IS_EXPRESSION:
    *value = cfa;
    if (!rs4gc_evaluate((uintptr_t)fde->instructions.at + (uintptr_t)saved.operand, frame, value))
      return false;
    break;
  case IN_REGISTER:
    if (!is_known(frame, (uint64_t)saved.operand))
      return false;
    *value = frame->value[saved.operand];
    break;
  default:
    return false;
  }
  if (saved.kind == AT_OFFSET || saved.kind == AT_EXPRESSION)
    *value = word_at(*value);
  return true;
}

bool rs4gc_step_by_table(Registers *frame, const Fde *fde) {
  Row row;
  uintptr_t cfa;
  if (!find_row(fde, instruction_of(frame), &row) || !restore(frame, fde, row.cfa, 0, &cfa))
    return false;
  if (row.cfa.kind == IN_REGISTER)
    cfa += (uintptr_t)row.cfa_offset;
  Registers caller = *frame;
  caller.value[STACK_POINTER] = cfa;
  for (int reg = 0; reg < REGISTER_COUNT; reg++) {
    if (row.saved[reg].kind == UNCHANGED || row.saved[reg].kind == UNDEFINED)
      continue;
    bool is_restored = restore(frame, fde, row.saved[reg], cfa, &caller.value[reg]);
    caller.known = (caller.known & ~(1U << reg)) | (uint32_t)is_restored << reg;
  }
  // A call overwrites the link register, so only a signal can find the return address still there.
  bool returns = is_known(&caller, fde->return_column) && (row.saved[fde->return_column].kind != UNCHANGED || frame->is_interrupted);
  if (!returns || (caller.known & FRAME_REGISTERS) != FRAME_REGISTERS)
    return false;
  caller.pc = without_signature(caller.value[fde->return_column]);
  caller.is_interrupted = fde->is_signal_frame;
  *frame = caller;
  return true;
}

// ---- Signals: musl and AArch64's kernel give the code that returns from one no table, or a partial one ----

#ifdef __x86_64__
static const uint8_t RETURN_FROM_SIGNAL[] = {0x48, 0xc7, 0xc0, SYS_rt_sigreturn, 0, 0, 0, 0x0f}; // mov $15, %rax; syscall

static void read_context(Registers *frame) {
  static const uint8_t places[] = {REG_RAX, REG_RDX, REG_RCX, REG_RBX, REG_RSI, REG_RDI, REG_RBP, REG_RSP, REG_R8,
                                   REG_R9,  REG_R10, REG_R11, REG_R12, REG_R13, REG_R14, REG_R15, REG_RIP};
  uintptr_t registers = frame->value[STACK_POINTER] + offsetof(ucontext_t, uc_mcontext.gregs);
  for (size_t reg = 0; reg < REGISTER_COUNT; reg++)
    frame->value[reg] = word_at(registers + 8 * (uintptr_t)places[reg]);
  frame->pc = frame->value[REGISTER_COUNT - 1];
}
#else
static const uint8_t RETURN_FROM_SIGNAL[] = {0x68, 0x11, 0x80, 0xd2, 0x01, 0, 0, 0xd4}; // mov x8, #139; svc #0

static void read_context(Registers *frame) {
  uintptr_t registers = frame->value[STACK_POINTER] + sizeof(siginfo_t) + offsetof(ucontext_t, uc_mcontext.regs);
  for (size_t reg = 0; reg < REGISTER_COUNT; reg++)
    frame->value[reg] = word_at(registers + 8 * reg);
  frame->pc = word_at(registers + 8 * (uintptr_t)REGISTER_COUNT);
}
#endif

// The kernel reads a set of signals before it refuses to do nothing with it.
bool rs4gc_is_readable(uintptr_t word) {
  int earlier = errno;
  bool faults = syscall(SYS_rt_sigprocmask, -1, word, NULL, sizeof word) != 0 && errno == EFAULT;
  errno = earlier;
  return !faults;
}

bool rs4gc_is_signal_return(const Registers *frame) {
  return frame->pc && rs4gc_is_readable(frame->pc) && word_at(frame->pc) == field_at(RETURN_FROM_SIGNAL, sizeof RETURN_FROM_SIGNAL);
}

bool rs4gc_step_over_signal(Registers *frame) {
  if (!rs4gc_is_signal_return(frame))
    return false;
  read_context(frame);
  frame->known = (uint32_t)((UINT64_C(1) << REGISTER_COUNT) - 1);
  frame->is_interrupted = true;
  return true;
}

// ---- The system's unwinder, which can start only from the running frame ----

typedef struct {
  Registers *frame;
  enum { SEEKING, FOUND, STEPPED } progress;
} Search;

static _Unwind_Reason_Code take_caller(struct _Unwind_Context *context, void *argument) {
  Search *search = argument;
  Registers *frame = search->frame;
  // What the unwinder calls a frame's CFA is its callee's: the stack pointer at the call.
  uintptr_t pc = _Unwind_GetIP(context), stack_pointer = _Unwind_GetCFA(context);
  if (search->progress == SEEKING) {
    search->progress = pc == frame->pc && stack_pointer == frame->value[STACK_POINTER] ? FOUND : SEEKING;
    return _URC_NO_REASON;
  }
  *frame = (Registers){.pc = pc, .known = FRAME_REGISTERS};
  frame->value[STACK_POINTER] = stack_pointer;
  frame->value[FRAME_POINTER] = _Unwind_GetGR(context, FRAME_POINTER);
  frame->value[BASE_POINTER] = _Unwind_GetGR(context, BASE_POINTER);
  search->progress = STEPPED;
  return _URC_NORMAL_STOP;
}

bool rs4gc_step_by_system(Registers *frame) {
  Search search = {frame, SEEKING};
  if (IS_LINKED(_Unwind_Backtrace))
    _Unwind_Backtrace(take_caller, &search);
  return search.progress == STEPPED;
}

#endif
