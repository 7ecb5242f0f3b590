// Each variable's name ends in the index of its object in `present`, whose pointers the collector updates.
// A name that starts with "inside" points 8 bytes into its object.
//
// At a call of look, gdb must be able to read the variables that the comment lists. Those after "callers:" belong
// to a frame that is in a call which collects, and those after "locals:" are only looked for in unoptimized code.

#define GC __attribute__((address_space(1)))
#define APART __attribute__((noinline))

typedef struct { long first, second, more[4]; } Box;
typedef Box GC *Ref;
typedef struct { Ref left0; long count; } Counted;
typedef struct { Ref left2, right3; } Pair;

Ref gc_alloc(long pointers, long bytes);
void look(int line);
void use(const void GC *pointer);
int opaque(int number);
void finish(void);

Ref present[4];

#define MOVE() gc_alloc(0, 8)
#define LOOK() look(__LINE__)

APART static Ref get(int index) { return present[opaque(index)]; }

APART void callee(Ref param0) {
  Ref local2 = get(2);
  MOVE();
  LOOK(); // param0 local2 callers: outer1 held3
  use(param0);
  use(local2);
}

APART void caller(void) {
  Ref outer1 = get(1);
  Ref passed0 = get(0);
  Ref held3 = get(3);
  callee(passed0);
  LOOK(); // outer1
  use(outer1);
  MOVE();
  LOOK(); // held3
  use(held3);
}

APART void branches(Ref param0, Ref dying1, int turns) {
  use(dying1);
  Ref chosen2 = 0;
  for (int turn = 0; turn < turns; turn++) {
    if (opaque(turn & 1)) {
      MOVE();
      chosen2 = get(2);
    }
    LOOK(); // param0
  }
  if (opaque(1)) {
    MOVE();
    Ref reusing3 = get(3);
    MOVE();
    LOOK(); // param0 reusing3 locals: chosen2
    use(reusing3);
    use(chosen2);
  }
  use(param0);
  use(chosen2);
}

APART void derived(Ref param0, int index) {
  long GC *inside0 = &param0->second;
  long GC *insideByIndex1 = (long GC *)get(1) + index;
  use(inside0);
  use(insideByIndex1);
  MOVE();
  LOOK(); // inside0
  use(inside0);
  use(insideByIndex1);
  MOVE();
}

APART static Pair make_pair(void) { return (Pair){present[opaque(2)], present[3]}; }

APART void aggregates(void) {
  Counted counted = {get(0), opaque(7)};
  Pair pair = make_pair();
  Pair dead = make_pair();
  use(dead.left2);
  LOOK(); // locals: dead.left2 dead.right3
  MOVE();
  LOOK(); // counted.left0 pair.left2 pair.right3 locals: counted.count
  use(counted.left0);
  opaque(counted.count);
  use(pair.left2);
  use(pair.right3);
}

static inline __attribute__((always_inline)) void inlined(Ref alias0) {
  MOVE();
  LOOK(); // alias0
  use(alias0);
}

APART void inlines(Ref param0) {
  inlined(param0);
  MOVE();
  inlined(param0);
}

#ifdef STACK_OBJECTS
APART void fill(Pair *out) {
  out->left2 = get(2);
  MOVE();
  out->right3 = get(3);
}

APART void in_place(void) {
  Pair object = {0, 0};
  fill(&object);
  MOVE();
  LOOK(); // locals: object.left2 object.right3
  use(object.left2);
}

// So many objects are packed into one slot.
#define FOUR(F, p) F(p##a) F(p##b) F(p##c) F(p##d)
#define TWENTY(F) FOUR(F, objectA) FOUR(F, objectB) FOUR(F, objectC) FOUR(F, objectD) FOUR(F, objectE)
#define DECLARE(name) Pair name = {0, 0};
#define KEEP(name) keep(&name);
void keep(Pair *pair);

APART void packed(void) {
  TWENTY(DECLARE)
  TWENTY(KEEP)
  fill(&objectCb);
  MOVE();
  LOOK(); // objectCb.left2 objectCb.right3
  use(objectCb.left2);
}
#endif

int main(void) {
  for (int i = 0; i < 4; i++) {
    Ref fresh = gc_alloc(0, sizeof(Box));
    present[i] = fresh;
  }
  caller();
  branches(present[0], present[1], opaque(3));
  derived(present[0], opaque(1));
  aggregates();
  inlines(present[0]);
#ifdef STACK_OBJECTS
  in_place();
  packed();
#endif
  finish();
}
