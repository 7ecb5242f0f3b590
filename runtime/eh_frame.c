// Finds and reads the entries of .eh_frame, which the Linux Standard Base specifies.
#include "rs4gc_unwind.h"

#if READS_MAPS

// How a pointer is encoded: a format in the low bits, and what it is relative to in the high ones.
enum { ABSOLUTE, ULEB, UDATA2, UDATA4, UDATA8 };
enum { SLEB = 9, SDATA2, SDATA4, SDATA8 };
enum { FORMAT = 0x0f, FROM_FIELD = 0x10, FROM_HEADER = 0x30, RELATIVE_TO = 0x70 };

static uint64_t read_number(Input *in, uint64_t encoding) {
  switch (encoding & FORMAT) {
  case ABSOLUTE:
  case UDATA8:
  case SDATA8:
    return read_field(in, 8);
  case ULEB:
    return read_unsigned(in);
  case SLEB:
    return (uint64_t)read_signed(in);
  case UDATA2:
    return read_field(in, 2);
  case SDATA2:
    return (uint64_t)(int16_t)read_field(in, 2);
  case UDATA4:
    return read_field(in, 4);
  case SDATA4:
    return (uint64_t)(int32_t)read_field(in, 4);
  default:
    return check(in, false);
  }
}

static uintptr_t read_pointer(Input *in, uint64_t encoding) {
  check(in, (encoding & RELATIVE_TO) <= FROM_FIELD);
  uintptr_t origin = encoding & FROM_FIELD ? (uintptr_t)in->at : 0;
  return origin + read_number(in, encoding);
}

// Returns what follows the length of an entry.
static Input body_of(uintptr_t entry) { return input_of((Range){entry + 4, field_at((const uint8_t *)entry, 4)}); }

// Reads what a CIE gives its FDEs, and returns its augmentation, or null.
static const char *read_cie(uintptr_t entry, Fde *fde, uint64_t *encoding) {
  Input in = body_of(entry);
  take(&in, 4);
  uint64_t version = read_field(&in, 1);
  const char *augmentation = (const char *)in.at;
  take(&in, strnlen(augmentation, (size_t)(in.end - in.at)) + 1);
  fde->code_factor = read_unsigned(&in);
  fde->data_factor = read_signed(&in);
  fde->return_column = version == 1 ? read_field(&in, 1) : read_unsigned(&in);
  if (!check(&in, version <= 3 && fde->return_column < REGISTER_COUNT) || (augmentation[0] && augmentation[0] != 'z'))
    return NULL;
  uint64_t size = augmentation[0] ? read_unsigned(&in) : 0;
  Input data = input_of((Range){(uintptr_t)take(&in, size), size});
  for (const char *letter = augmentation; *letter && !in.error; letter++) {
    if (*letter == 'R')
      *encoding = read_field(&data, 1);
    else if (*letter == 'P')
      read_number(&data, read_field(&data, 1));
    else if (*letter == 'L')
      take(&data, 1);
    fde->is_signal_frame |= *letter == 'S';
  }
  fde->first_instructions = in;
  return in.error || data.error ? NULL : augmentation;
}

// Returns false for a CIE too.
static bool read_entry(uintptr_t entry, Fde *fde) {
  *fde = (Fde){0};
  Input in = body_of(entry);
  uint64_t to_cie = read_field(&in, 4), encoding = ABSOLUTE;
  const char *augmentation = to_cie ? read_cie(entry + 4 - to_cie, fde, &encoding) : NULL;
  if (!augmentation)
    return false;
  fde->code.start = read_pointer(&in, encoding);
  fde->code.size = read_number(&in, encoding);
  if (augmentation[0])
    take(&in, read_unsigned(&in));
  fde->instructions = in;
  return !in.error;
}

bool rs4gc_read_fde(uintptr_t address, uintptr_t instruction, Fde *fde) {
  return address && read_entry(address, fde) && contains(fde->code, instruction);
}

typedef struct {
  int32_t code, entry;
} Offsets;

static uint64_t by_code(const void *offsets) { return (uint64_t)((int64_t)((const Offsets *)offsets)->code - INT32_MIN); }

static bool use_header(FdeTable *table, Range header) {
  Input in = input_of(header);
  // The version, and the encodings of .eh_frame's address, the count and the table. Every linker writes these.
  if (read_field(&in, 4) != (1 | (FROM_FIELD | SDATA4) << 8 | UDATA4 << 16 | (FROM_HEADER | SDATA4) << 24))
    return false;
  take(&in, 4);
  uint64_t count = read_field(&in, 4);
  *table = (FdeTable){header.start, {(void *)take(&in, count * sizeof(Offsets)), count, count}};
  return !in.error;
}

// gcc has the linker write no header for a static program.
int rs4gc_make_fde_table(FdeTable *table, Arena *arena, Range header, Range entries) {
  if (use_header(table, header))
    return RS4GC_OK;
  *table = (FdeTable){.origin = entries.start};
  for (Input in = input_of(entries); has_more(&in);) {
    uintptr_t entry = (uintptr_t)in.at;
    Fde fde;
    if (!take(&in, read_field(&in, 4)) || !read_entry(entry, &fde) || fde.code.size == 0)
      continue;
    Offsets offsets = {(int32_t)(fde.code.start - table->origin), (int32_t)(entry - table->origin)};
    if (!append(arena, &table->sorted, &offsets, sizeof offsets))
      return RS4GC_NO_MEMORY;
  }
  sort(table->sorted, sizeof(Offsets), &(Offsets){0}, by_code);
  return RS4GC_OK;
}

uintptr_t rs4gc_search_fde_table(const FdeTable *table, uintptr_t instruction) {
  uint64_t code = by_code(&(Offsets){(int32_t)(instruction - table->origin), 0});
  size_t count = count_at_most(table->sorted, sizeof(Offsets), code, by_code);
  return count > 0 ? table->origin + (uintptr_t)((const Offsets *)table->sorted.at)[count - 1].entry : 0;
}

// libgcc and LLVM's libunwind both have this, though only the latter declares it.
const void *_Unwind_Find_FDE(const void *instruction, void *bases);
#ifndef __GLIBC__
#pragma weak _Unwind_Find_FDE
#endif

uintptr_t rs4gc_registered_fde(uintptr_t instruction) {
  uintptr_t bases[3];
  return IS_LINKED(_Unwind_Find_FDE) ? (uintptr_t)_Unwind_Find_FDE((const void *)instruction, bases) : 0;
}

#endif
