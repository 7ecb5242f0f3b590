// Members through this, base classes, references, templates, and calls that may throw.
struct Guard {
  ~Guard();
};
void check(int n);

struct Shape { long id = 0; };
struct Field : Shape {
  int n = 6;
  double *data = nullptr;
  float bounds[4] = {};
  void scale(double by);
  void stage();
};

void Field::scale(double by) {
#pragma omp target teams distribute parallel for map(tofrom : data[0:n]) map(to : bounds[1:2])
  for (int i = 0; i < n; i++)
    data[i] *= by + bounds[1];
}

void Field::stage() {
  Guard guard;
#pragma omp target data map(to : id, bounds) map(tofrom : data[1:3])
  {
    check(n);
#pragma omp target update from(bounds[2:2])
  }
}

template <class T, int N> T sum(T (&values)[N]) {
  T total = 0;
#pragma omp target teams distribute parallel for reduction(+ : total) map(to : values[1:N - 1])
  for (int i = 1; i < N; i++)
    total += values[i];
  return total;
}

void by_reference(Field &field, int *&p) {
  Guard guard;
#pragma omp target data map(to : field.n) map(tofrom : p[2:4]) use_device_addr(p[2:4])
  try {
    check(field.n);
  } catch (int) {
  }
}

void in_parallel(int *p) {
#pragma omp parallel num_threads(1)
  {
#pragma omp target map(tofrom : p[3:2]) nowait
    { p[3]++; }
  }
}

__attribute__((weak)) Guard::~Guard() {}
__attribute__((weak)) void check(int n) { if (n < 0) throw n; }

int main() {
  double data[6] = {};
  int cells[8] = {}, *p = cells;
  Field field;
  field.data = data;
  field.scale(2);
  field.stage();
  by_reference(field, p);
  in_parallel(p);
  return sum(cells) != 1;
}
