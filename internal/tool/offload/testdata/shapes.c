/* Nested structs, pointer members, variable sections, VLAs, globals, loops and branches. */
#include <stdlib.h>

struct Cell { char tag; float at[3]; };
struct Mesh { int n; double *weights; struct Cell cells[4]; struct Mesh *next; long id; };
double table[20];
int *cursor;
#pragma omp declare target
int resident[6];
#pragma omp end declare target

void pointer_members(struct Mesh *m) {
#pragma omp target map(to : m->n, m->cells[1].at[0:2]) map(tofrom : m->weights[2:4])
  { m->weights[2] = m->n + m->cells[1].at[1]; }
#pragma omp target enter data map(to : m->next->cells[2:2], m->next->id)
#pragma omp target exit data map(release : m->next->cells[2:2], m->next->id)
}

void sections(double *x, int lo, int n) {
  double local[10] = {0};
#pragma omp target map(tofrom : x[lo:n]) map(to : local[lo:2], table[3:])
  { x[lo] = local[lo] + table[3]; }
}

void vla(int n, int m) {
  float grid[n][m];
#pragma omp target teams distribute parallel for collapse(2) map(from : grid)
  for (int i = 0; i < n; i++)
    for (int j = 0; j < m; j++)
      grid[i][j] = i + j;
}

void globals(void) {
  cursor = malloc(12 * sizeof(int));
#pragma omp target update to(resident[1:4])
#pragma omp target map(from : cursor[3:5])
  { cursor[3] = resident[1]; }
  free(cursor);
}

void repeated(int steps, short *p) {
  double weight = 0.5;
  struct Cell seed = {0};
  int total = 0;
#pragma omp target data map(tofrom : p[1:6], total) if (steps > 0)
  for (int s = 0; s < steps; s++) {
    if (s & 1) {
#pragma omp target update from(p[2:3])
    } else {
#pragma omp target firstprivate(weight, seed) map(tofrom : total)
      { total += weight + seed.tag + s; }
    }
  }
}

void chained(float *p, int n) {
  int done = 0;
#pragma omp target enter data map(to : p[4:8]) nowait depend(out : done)
#pragma omp target teams distribute map(tofrom : p[4:n]) num_teams(n / 2) nowait depend(inout : done)
  for (int i = 4; i < n; i++)
    p[i] += done;
#pragma omp target update from(p[5:2]) depend(in : done)
#pragma omp target exit data map(from : p[4:8]) nowait depend(inout : done) if (n > 1)
#pragma omp taskwait
}

int main(void) {
  double x[16] = {0};
  short s[8] = {0};
  float f[16] = {0};
  struct Mesh tail = {0}, head = {1, x, .next = &tail};
  pointer_members(&head);
  sections(x, 1, 3);
  vla(3, 5);
  globals();
  repeated(2, s);
  chained(f, 8);
  return 0;
}
