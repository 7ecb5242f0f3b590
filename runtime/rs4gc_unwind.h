// How to get from a frame to its caller's, on x86-64 and AArch64 Linux.
//
//   unwind.c      makes a rule for a return address, and passes the frames that have none
//   cfi.c         runs the instructions of an unwind table, and expression.c its expressions
//   eh_frame.c    finds a function's table
//   suspend.c     saves the registers from which a walk starts
#ifndef RS4GC_UNWIND_H
#define RS4GC_UNWIND_H

#include "rs4gc_core.h"

#if READS_MAPS

// Registers go by their DWARF numbers. llc addresses a frame from the first three.
#if defined(__x86_64__)
enum { STACK_POINTER = 7, FRAME_POINTER = 6, BASE_POINTER = 3, REGISTER_COUNT = 17 };
#else
enum { STACK_POINTER = 31, FRAME_POINTER = 29, BASE_POINTER = 19, REGISTER_COUNT = 32 };
#endif

#define FRAME_REGISTERS (1U << STACK_POINTER | 1U << FRAME_POINTER | 1U << BASE_POINTER)

// With another C library, the system's unwinder is used only if the program links it anyway.
#ifdef __GLIBC__
#define IS_LINKED(function) true
#else
#define IS_LINKED(function) ((function) != NULL)
#endif

#pragma GCC visibility push(hidden)

// The registers of one frame.
typedef struct {
  uintptr_t value[REGISTER_COUNT];
  uintptr_t pc;        // a return address, unless is_interrupted
  uint32_t known;      // a bit for each value; FRAME_REGISTERS always are
  bool is_interrupted; // by a signal
} Registers;

// Returns an address in the instruction that the frame is at. A call may be the last of its function.
static inline uintptr_t instruction_of(const Registers *frame) { return frame->pc - !frame->is_interrupted; }

static inline bool is_known(const Registers *frame, uint64_t reg) { return reg < REGISTER_COUNT && frame->known >> reg & 1; }

static inline uintptr_t without_signature(uintptr_t return_address) {
#ifdef __aarch64__
  register uintptr_t link __asm__("x30") = return_address;
  __asm__("hint #7" : "+r"(link)); // xpaclri, which does nothing on older processors
  return link;
#else
  return return_address;
#endif
}

// Reads an SLEB128.
static inline int64_t read_signed(Input *in) {
  const uint8_t *start = in->at;
  uint64_t value = read_unsigned(in), bits = 7 * (uint64_t)(in->at - start);
  return (int64_t)(bits > 0 && bits < 64 && value >> (bits - 1) ? value - (UINT64_C(1) << bits) : value);
}

// ---- suspend.c ----

void rs4gc_saved_registers(const rs4gc_stack *stack, Registers *frame);
// Returns the end of the stack of the thread that suspended it. It is 0 with glibc, where nothing needs it.
uintptr_t rs4gc_thread_stack_end(const rs4gc_stack *stack);

// ---- eh_frame.c ----

// A function's entry in .eh_frame, with what it has in common with others.
typedef struct {
  Range code;
  Input first_instructions, instructions;
  uint64_t code_factor, return_column;
  int64_t data_factor;
  bool is_signal_frame;
} Fde;

// The entries of one file, as pairs of 32-bit offsets from an origin: to the code, and to the entry.
typedef struct {
  uintptr_t origin;
  Vector sorted;
} FdeTable;

// Uses .eh_frame_hdr, or else sorts the entries of .eh_frame. Either may be empty.
int rs4gc_make_fde_table(FdeTable *table, Arena *arena, Range header, Range entries);
// These two return the address of the entry that may cover an instruction, or 0.
uintptr_t rs4gc_search_fde_table(const FdeTable *table, uintptr_t instruction);
// This asks the system's unwinder, with which JITs register. It may take that one's lock, and call malloc.
uintptr_t rs4gc_registered_fde(uintptr_t instruction);
// Returns false unless there is an entry at the address, and it covers the instruction.
bool rs4gc_read_fde(uintptr_t address, uintptr_t instruction, Fde *fde);

// ---- expression.c ----

// Evaluates the DWARF expression at an address, with a value on the stack. Returns false if it cannot.
bool rs4gc_evaluate(uintptr_t expression, const Registers *frame, uintptr_t *value);

// ---- cfi.c ----

// Where the caller's value of a register is. The CFA is the caller's stack pointer.
typedef struct {
  enum { UNCHANGED, UNDEFINED, AT_OFFSET, IS_OFFSET, IN_REGISTER, AT_EXPRESSION, IS_EXPRESSION } kind;
  int32_t operand; // an offset from the CFA, a register, or an expression's distance from the FDE's instructions
} Saved;

typedef struct {
  Saved cfa; // IN_REGISTER or IS_EXPRESSION
  int64_t cfa_offset;
  Saved saved[REGISTER_COUNT];
} Row;

// Returns false if the table has an instruction that is not known here.
bool rs4gc_find_row(const Fde *fde, uintptr_t instruction, Row *row);

// ---- unwind.c ----

// The usual row, in one word. The CFA is so many words above a register. The return address and the frame and
// base pointers were saved so many words below the CFA; 0 says that a pointer is unchanged.
typedef union {
  uint64_t bits; // 0 if there is no rule
  struct {
    uint64_t reg : 5, cfa : 20, frame_pointer : 13, base_pointer : 13, return_address : 13;
  } words;
} Rule;

// The rule of a frame that has no caller.
#define OUTERMOST ((Rule){.bits = 1})

Rule rs4gc_rule_of(const Fde *fde, uintptr_t instruction);

static inline void step_by_rule(Registers *frame, Rule rule) {
  uintptr_t cfa = frame->value[rule.words.reg] + 8 * (uintptr_t)rule.words.cfa;
  if (rule.words.frame_pointer)
    frame->value[FRAME_POINTER] = word_at(cfa - 8 * (uintptr_t)rule.words.frame_pointer);
  if (rule.words.base_pointer)
    frame->value[BASE_POINTER] = word_at(cfa - 8 * (uintptr_t)rule.words.base_pointer);
  frame->pc = without_signature(word_at(cfa - 8 * (uintptr_t)rule.words.return_address));
  frame->value[STACK_POINTER] = cfa;
  frame->known = FRAME_REGISTERS;
  frame->is_interrupted = false;
}

// Each of these steps to the caller, or changes nothing and returns false.
bool rs4gc_step_by_table(Registers *frame, const Fde *fde);
bool rs4gc_step_over_signal(Registers *frame);
// The frame must be on the caller's stack.
bool rs4gc_step_by_system(Registers *frame);

bool rs4gc_is_readable(uintptr_t word);
// Reports whether a frame is the one to which a signal's handler returns.
bool rs4gc_is_signal_return(const Registers *frame);

#pragma GCC visibility pop

#endif

#endif
