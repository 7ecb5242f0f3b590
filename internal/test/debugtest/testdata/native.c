// What the optimizer must not see into. None of it collects.

void look(int line) { (void)line; }
void use(const void *pointer) { (void)pointer; }
void keep(void *pair) { (void)pair; }
int opaque(int number) { return number; }
void finish(void) {}
