// Reads version 1 of the tables that `rs4gc opt --global-roots` writes: see docs/packed-map.md.
#include "rs4gc_internal.h"

enum { VERSION = 1, KIND = 'G' };

static void read_run(Reader *in) {
  Run *run = rs4gc_new_entry(in, RUNS, read_field(in, 8));
  if (!run)
    return;
  run->count = read_field(in, 8);
  run->stride = read_field(in, 8);
  run->size = read_field(in, 8);
  if (run->size != 4 && run->size != 8)
    rs4gc_fail(in, RS4GC_UNSUPPORTED_ROOT);
  check(in, run->stride >= run->size);
}

void rs4gc_read_globals(Reader *in) {
  while (in->at < in->end && !in->error) {
    if (read_field(in, 1) != VERSION)
      rs4gc_fail(in, RS4GC_UNKNOWN_VERSION);
    check(in, read_field(in, 3) == KIND);
    for (uint64_t runs = read_field(in, 4); runs > 0 && !in->error; runs--)
      read_run(in);
  }
}
