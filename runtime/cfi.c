// Runs call frame instructions, which section 6.4 of DWARF 5 specifies.
#include "rs4gc_unwind.h"

#if READS_MAPS

// These three have an operand in their low six bits.
enum { ADVANCE_LOC = 0x40, OFFSET = 0x80, RESTORE = 0xc0, OPERAND = 0x3f };
enum {
  NOP = 0x00,
  ADVANCE_LOC1 = 0x02,
  ADVANCE_LOC2 = 0x03,
  ADVANCE_LOC4 = 0x04,
  OFFSET_EXTENDED = 0x05,
  RESTORE_EXTENDED = 0x06,
  SET_UNDEFINED = 0x07,
  SAME_VALUE = 0x08,
  REGISTER = 0x09,
  REMEMBER_STATE = 0x0a,
  RESTORE_STATE = 0x0b,
  DEF_CFA = 0x0c,
  DEF_CFA_REGISTER = 0x0d,
  DEF_CFA_OFFSET = 0x0e,
  DEF_CFA_EXPRESSION = 0x0f,
  EXPRESSION = 0x10,
  OFFSET_EXTENDED_SF = 0x11,
  DEF_CFA_SF = 0x12,
  DEF_CFA_OFFSET_SF = 0x13,
  VAL_OFFSET = 0x14,
  VAL_OFFSET_SF = 0x15,
  VAL_EXPRESSION = 0x16,
  NEGATE_RA_STATE_WITH_PC = 0x2c,
  NEGATE_RA_STATE = 0x2d,
  ARGS_SIZE = 0x2e,
};

enum { MOST_REMEMBERED = 4 };

typedef struct {
  const Fde *fde;
  Input in;
  uintptr_t location;
  Row row, first, remembered[MOST_REMEMBERED];
  size_t depth;
  Saved ignored; // for vector registers
} Machine;

static Saved *saved(Machine *m, uint64_t reg) { return reg < REGISTER_COUNT ? &m->row.saved[reg] : &m->ignored; }

static int32_t narrow(Machine *m, int64_t value) { return check(&m->in, value == (int32_t)value) ? (int32_t)value : 0; }

static int32_t read_register(Machine *m) { return narrow(m, (int64_t)read_unsigned(&m->in)); }

static int32_t read_offset(Machine *m, bool is_signed) {
  uint64_t factored = is_signed ? (uint64_t)read_signed(&m->in) : read_unsigned(&m->in);
  return narrow(m, (int64_t)(factored * (uint64_t)m->fde->data_factor));
}

static int32_t pass_expression(Machine *m) {
  int32_t distance = narrow(m, (int64_t)((uintptr_t)m->in.at - (uintptr_t)m->fde->instructions.at));
  take(&m->in, read_unsigned(&m->in));
  return distance;
}

static Saved read_saved(Machine *m, uint64_t operation, uint64_t reg) {
  switch (operation) {
  case OFFSET_EXTENDED:
  case OFFSET_EXTENDED_SF:
    return (Saved){AT_OFFSET, read_offset(m, operation == OFFSET_EXTENDED_SF)};
  case VAL_OFFSET:
  case VAL_OFFSET_SF:
    return (Saved){IS_OFFSET, read_offset(m, operation == VAL_OFFSET_SF)};
  case RESTORE_EXTENDED:
    return reg < REGISTER_COUNT ? m->first.saved[reg] : m->ignored;
  case SET_UNDEFINED:
    return (Saved){UNDEFINED, 0};
  case REGISTER:
    return (Saved){IN_REGISTER, read_register(m)};
  case EXPRESSION:
    return (Saved){AT_EXPRESSION, pass_expression(m)};
  case VAL_EXPRESSION:
    return (Saved){IS_EXPRESSION, pass_expression(m)};
  default:
    check(&m->in, operation == SAME_VALUE);
    return (Saved){UNCHANGED, 0};
  }
}

static void set_saved(Machine *m, uint64_t operation, uint64_t reg) { *saved(m, reg) = read_saved(m, operation, reg); }

static void execute(Machine *m, uint64_t operation) {
  Input *in = &m->in;
  switch (operation > OPERAND ? operation & ~(uint64_t)OPERAND : operation) {
  case NOP:
  case NEGATE_RA_STATE_WITH_PC:
  case NEGATE_RA_STATE: // a signature is stripped whether it is there or not
    break;
  case ARGS_SIZE:
    read_unsigned(in);
    break;
  case ADVANCE_LOC:
    m->location += (operation & OPERAND) * m->fde->code_factor;
    break;
  case ADVANCE_LOC1:
  case ADVANCE_LOC2:
  case ADVANCE_LOC4:
    m->location += read_field(in, (size_t)1 << (operation - ADVANCE_LOC1)) * m->fde->code_factor;
    break;
  case OFFSET:
    set_saved(m, OFFSET_EXTENDED, operation & OPERAND);
    break;
  case RESTORE:
    set_saved(m, RESTORE_EXTENDED, operation & OPERAND);
    break;
  case REMEMBER_STATE:
    if (check(in, m->depth < MOST_REMEMBERED))
      m->remembered[m->depth++] = m->row;
    break;
  case RESTORE_STATE:
    if (check(in, m->depth > 0))
      m->row = m->remembered[--m->depth];
    break;
  case DEF_CFA:
  case DEF_CFA_SF:
  case DEF_CFA_REGISTER:
    m->row.cfa = (Saved){IN_REGISTER, read_register(m)};
    if (operation != DEF_CFA_REGISTER)
      m->row.cfa_offset = operation == DEF_CFA ? (int64_t)read_unsigned(in) : read_offset(m, true);
    break;
  case DEF_CFA_OFFSET:
  case DEF_CFA_OFFSET_SF:
    m->row.cfa_offset = operation == DEF_CFA_OFFSET ? (int64_t)read_unsigned(in) : read_offset(m, true);
    break;
  case DEF_CFA_EXPRESSION:
    m->row.cfa = (Saved){IS_EXPRESSION, pass_expression(m)};
    break;
  default:
    set_saved(m, operation, read_unsigned(in));
  }
}

static bool run(Machine *m, Input instructions, uintptr_t until) {
  for (m->in = instructions; has_more(&m->in) && m->location <= until;)
    execute(m, read_field(&m->in, 1));
  return !m->in.error;
}

bool rs4gc_find_row(const Fde *fde, uintptr_t instruction, Row *row) {
  Machine m = {.fde = fde, .location = fde->code.start};
  if (!run(&m, fde->first_instructions, instruction))
    return false;
  m.first = m.row;
  bool is_found = run(&m, fde->instructions, instruction);
  *row = m.row;
  return is_found;
}

#endif
