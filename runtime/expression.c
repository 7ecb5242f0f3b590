// Evaluates the DWARF expressions that compilers and linkers put in unwind tables: those
// of realigned frames, of stubs in the PLT, and of code that switches stacks.
#include "rs4gc_unwind.h"

#if READS_MAPS

enum {
  DEREF = 0x06,
  CONST1U = 0x08,
  CONST1S = 0x09,
  CONSTU = 0x10,
  CONSTS = 0x11,
  AND = 0x1a,
  MINUS = 0x1c,
  MUL = 0x1e,
  PLUS = 0x22,
  PLUS_UCONST = 0x23,
  SHL = 0x24,
  GE = 0x2a,
  LIT0 = 0x30,
  BREG0 = 0x70,
  NUMBERED = 32, // how many of the last two there are
};

enum { DEPTH = 8, LONGEST_NUMBER = 10, FIRST_PAGE = 4096 };

typedef struct {
  Input in;
  uintptr_t stack[DEPTH];
  size_t depth;
} Machine;

static uintptr_t pop(Machine *m) { return check(&m->in, m->depth > 0) ? m->stack[--m->depth] : 0; }

static uintptr_t combine(Machine *m, uint64_t operation) {
  uintptr_t right = pop(m), left = pop(m);
  switch (operation) {
  case AND:
    return left & right;
  case MINUS:
    return left - right;
  case MUL:
    return left * right;
  case PLUS:
    return left + right;
  case SHL:
    return right < 64 ? left << right : 0;
  case GE:
    return (intptr_t)left >= (intptr_t)right;
  default:
    return check(&m->in, false);
  }
}

// Returns what the next operation pushes.
static uintptr_t operate(Machine *m, const Registers *frame) {
  Input *in = &m->in;
  uint64_t operation = read_field(in, 1);
  if (operation - LIT0 < NUMBERED)
    return operation - LIT0;
  if (operation - BREG0 < NUMBERED)
    return check(in, is_known(frame, operation - BREG0)) ? frame->value[operation - BREG0] + (uintptr_t)read_signed(in) : 0;
  switch (operation) {
  case DEREF: {
    uintptr_t address = pop(m);
    return check(in, address >= FIRST_PAGE) ? word_at(address) : 0;
  }
  case CONST1U:
    return read_field(in, 1);
  case CONST1S:
    return (uintptr_t)(int8_t)read_field(in, 1);
  case CONSTU:
    return read_unsigned(in);
  case CONSTS:
    return (uintptr_t)read_signed(in);
  case PLUS_UCONST:
    return pop(m) + read_unsigned(in);
  default:
    return combine(m, operation);
  }
}

bool rs4gc_evaluate(uintptr_t expression, const Registers *frame, uintptr_t *value) {
  Machine m = {input_of((Range){expression, LONGEST_NUMBER}), {*value}, 1};
  uint64_t size = read_unsigned(&m.in);
  for (m.in.end = m.in.at + size; has_more(&m.in);) {
    uintptr_t result = operate(&m, frame);
    if (check(&m.in, m.depth < DEPTH))
      m.stack[m.depth++] = result;
  }
  *value = pop(&m);
  return !m.in.error;
}

#endif
