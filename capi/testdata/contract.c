// Holds the library to its header. It prints nothing unless a promise is broken.
#include <pthread.h>
#include <rs4gc.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#define REQUIRE(holds) ((holds) ? (void)0 : (printf("line %d: %s\n", __LINE__, #holds), exit(1)))
#define FLAGS(...) ((const char *const[]){__VA_ARGS__, NULL})

static const char module[] = "declare void @poll()\n"
                             "define ptr addrspace(1) @f(ptr addrspace(1) %p) gc \"statepoint-example\" {\n"
                             "  call void @poll()\n"
                             "  ret ptr addrspace(1) %p\n"
                             "}";

// The result starts as rubbish, as one on the stack may.
static void expect(const char *text, size_t size, const char *const *flags, int code, const char *in_text, const char *in_messages) {
  rs4gc_result result;
  memset(&result, 0xc0, sizeof result);
  REQUIRE(rs4gc_rewrite(text, size, flags, &result) == code);
  REQUIRE(strlen(result.text) == result.size);
  REQUIRE(*in_text ? strstr(result.text, in_text) != NULL : result.size == 0);
  REQUIRE(*in_messages ? strstr(result.messages, in_messages) != NULL : !*result.messages);
  rs4gc_free(&result);
  REQUIRE(!result.text && !result.size && !result.messages);
  rs4gc_free(&result);
}

static void check_null_arguments(void) {
  expect(module, strlen(module), NULL, 0, "%p.relocated", "");
  expect(module, strlen(module), (const char *const[]){NULL}, 0, "%p.relocated", "");
  expect(NULL, 0, NULL, 0, "", "");
  expect(NULL, 1, NULL, 2, "", "NULL");
  REQUIRE(rs4gc_rewrite(module, strlen(module), NULL, NULL) == 2);
  rs4gc_free(NULL);
}

// The byte after the text cannot be read, and the text cannot be written.
static void check_sizes(void) {
  size_t page = (size_t)sysconf(_SC_PAGESIZE), size = strlen(module);
  char *pages = mmap(NULL, 2 * page, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  REQUIRE(pages != MAP_FAILED);
  const char *text = memcpy(pages + page - size, module, size);
  REQUIRE(mprotect(pages, page, PROT_READ) == 0 && mprotect(pages + page, page, PROT_NONE) == 0);
  expect(text, size, NULL, 0, "%p.relocated", "");
  expect(text, size - 1, NULL, 1, "", "error: ");
  expect(text, SIZE_MAX, NULL, 1, "", "the limit");
  expect(module, sizeof module, NULL, 0, "%p.relocated", "");
}

static void check_checking(void) {
  rs4gc_result rewritten, found;
  REQUIRE(rs4gc_check(module, strlen(module), NULL, &found) == 1 && found.size == 0 && strstr(found.messages, "<stdin>:3:3: error: "));
  rs4gc_free(&found);
  REQUIRE(rs4gc_check(module, strlen(module), FLAGS("--leaf=poll"), &found) == 0);
  rs4gc_free(&found);
  REQUIRE(rs4gc_rewrite(module, strlen(module), NULL, &rewritten) == 0);
  REQUIRE(rs4gc_check(rewritten.text, rewritten.size, NULL, &found) == 0 && !*found.messages);
  rs4gc_free(&found);
  rs4gc_free(&rewritten);
}

// An object is full of NUL.
static void check_converting(const char *path) {
  static char object[1 << 16];
  FILE *file = fopen(path, "rb");
  REQUIRE(file);
  size_t size = fread(object, 1, sizeof object, file);
  REQUIRE(fclose(file) == 0);
  rs4gc_result packed, again;
  REQUIRE(rs4gc_convert(object, size, "packed", &packed) == 0 && !*packed.messages);
  REQUIRE(rs4gc_convert(packed.text, packed.size, "llvm", &again) == 1 && again.size == 0 && strstr(again.messages, "packed already"));
  rs4gc_free(&again);
  rs4gc_free(&packed);
  REQUIRE(rs4gc_convert(object, size, NULL, &again) == 2 && strstr(again.messages, "the forms are"));
  rs4gc_free(&again);
  REQUIRE(rs4gc_convert(object, SIZE_MAX, "packed", &again) == 1 && strstr(again.messages, "the limit"));
  rs4gc_free(&again);
}

// Each call has other flags than those beside it.
static void *call_often(void *first) {
  for (size_t i = (size_t)first; i < (size_t)first + 40; i++) {
    if (i % 4 == 0)
      expect(module, strlen(module), FLAGS("--roots=frame", "-j", "3"), 0, "alloca", "");
    else if (i % 4 == 1)
      expect(module, strlen(module), FLAGS("--stats"), 0, "%p.relocated", "relocates: 1\n");
    else if (i % 4 == 2)
      expect("\nnonsense", 9, NULL, 1, "", "<stdin>:2:1: error: ");
    else
      expect(module, strlen(module), FLAGS("--help"), 2, "", "help");
  }
  return NULL;
}

int main(int argc, char **argv) {
  REQUIRE(argc == 2);
  pthread_t threads[8];
  for (size_t i = 0; i < 8; i++)
    REQUIRE(pthread_create(&threads[i], NULL, call_often, (void *)i) == 0);
  for (size_t i = 0; i < 8; i++)
    REQUIRE(pthread_join(threads[i], NULL) == 0);
  check_null_arguments();
  check_sizes();
  check_checking();
  check_converting(argv[1]);
}
