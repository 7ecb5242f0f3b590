// Runs generated programs: once, or with an argument on four threads at once.
#include "../../../../../examples/collector/gc.h"

int run_all(int first);

static void run(size_t index) {
  (void)index;
  run_all(1);
}

int main(int argc, char **argv) {
  (void)argv;
  if (argc > 1)
    gc_run_threads(4, run);
  else
    run(0);
}
