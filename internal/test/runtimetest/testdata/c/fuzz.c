// For libFuzzer: a section of any format is either added and removed, or refused with a known error.
#include <rs4gc_roots.h>
#include <stdint.h>
#include <stdlib.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
  int error = rs4gc_add_map(data, size);
  if (error < RS4GC_OK || error > RS4GC_AMBIGUOUS_MAP || rs4gc_remove_map(data) != (error ? RS4GC_NO_SUCH_MAP : RS4GC_OK))
    abort();
  return 0;
}
