// Code that is hard to follow, but whose tables can all be recovered. It is compiled and not run.
int work(int);
bool ready();
void use(void *);
struct Row { int n; double *p; int cells[8]; };
struct Copied { Copied(); Copied(const Copied &); ~Copied(); int v[3]; };

void either(int *p, int a, int b) {
#pragma omp target data map(tofrom : p[1:5]) if (a > 0 || ready())
  {
    if (a > 0) work(1); else work(2);
#pragma omp target data map(to : b) if (b && a < 9)
    while (ready()) {
#pragma omp target update to(b) if (a)
    }
  }
}

void device_pointers(float *p, float *q, int n, bool on) {
  for (int k = 0; k < n; k++) {
#pragma omp target data map(p[k:4], q[1:2]) use_device_ptr(p) if (on)
    switch (work(k)) {
    case 1: use(p); break;
    default: use(q);
    }
  }
}

void privates(int *p) {
  Copied c;
  long double wide = 1;
  int grid[4][4];
#pragma omp target firstprivate(c, wide) map(p[0:2]) nowait
  p[0] = c.v[0] + wide;
#pragma omp target firstprivate(c) map(p[1:2]) depend(in : p[0])
  p[1] = c.v[0];
#pragma omp target update to(grid[0:2:2][1:2]) nowait
#pragma omp taskwait
}

void indexed(double **lines, Row *rows, int i, int n) {
  int grid[8][8];
#pragma omp target enter data map(to : lines[i][2:n], rows[i].p[1:3], rows[i].cells[2:2], rows[i].n)
#pragma omp target update to(grid[i:2:2][1:n:2])
}

void in_tasks(int *p, int n) {
#pragma omp task untied
  {
#pragma omp target map(p[n:2]) nowait
    p[n]++;
#pragma omp target update to(p[1:n])
  }
#pragma omp taskloop
  for (int i = 0; i < n; i++) {
#pragma omp target update to(p[i:3]) nowait
  }
}

void jumps(int *p, int n) {
#pragma omp target data map(p[1:2])
  {
    if (n) goto second;
  first:
    work(1);
  second:
    if (work(2)) goto first;
  }
}

static void deferred(int *p, int n) {
#pragma omp target update from(p[2:n]) nowait
}
void twice(int *p) {
  deferred(p, 3);
  deferred(p, 5);
}
