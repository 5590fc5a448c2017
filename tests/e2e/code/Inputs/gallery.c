// One function for each kind of thing that machine code can hold.
#include <setjmp.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

#define APART __attribute__((noinline))

typedef int lanes __attribute__((vector_size(16)));
struct wide {
  long words[12];
};

int counter;
__thread int per_thread;
static __thread int private_per_thread[2];
extern int optional __attribute__((weak));
static jmp_buf escape;

APART void use(void *pointer) {
  __asm__ volatile("" : : "r"(pointer) : "memory");
}

APART long many(long a, long b, long c, long d, long e, long f, long g,
                long h) {
  use(&h);
  return a + b + c + d + e + f + (g * h);
}

APART long pushes_arguments(long x) {
  int local = 3;
  use(&local);
  return many(x, 1, 2, 3, 4, 5, x, local) + 1;
}

APART int jump_table(int x) {
  switch (x) {
  case 0:
    return counter++;
  case 1:
    return counter *= 3;
  case 2:
    return per_thread++;
  case 3:
    return private_per_thread[0]++ + private_per_thread[1]--;
  case 4:
    return &optional ? optional : 4;
  default:
    return -1;
  }
}

APART int computed_goto(const unsigned char *program) {
  static void *const steps[] = {&&stop, &&add, &&twice};
  int value = 0;
  goto *steps[*program++];
add:
  value++;
  goto *steps[*program++];
twice:
  value *= 2;
  goto *steps[*program++];
stop:
  return value;
}

APART int assembly(int x) {
  __asm__("addl $2, %0\n.Lunique%=:" : "+r"(x));
  __asm__ goto("testl %0, %0; jz %l1" : : "r"(x) : "cc" : zero);
  return x;
zero:
  return 100;
}

APART double constants(double x, float y, long double z) {
  double half = 0.5;
  return (x * 1.25) + half + (y > 2.5F ? 3.5F : 7.25F) + (double)(z * 1.1L);
}

APART lanes vectors(lanes x) {
  return (x * (lanes){3, 5, 7, 11}) ^ (lanes) { 1, 0, -1, 0 };
}

APART int wide_integers(unsigned __int128 x) {
  unsigned __int128 divisor = ((unsigned __int128)5 << 70) + 3;
  return (int)(x % divisor);
}

APART int realigned(int size, struct wide by_value) {
  _Alignas(64) char aligned[64] = "aligned";
  char varying[size];
  use(aligned);
  use(varying);
  use(&by_value);
  return aligned[1] + (int)by_value.words[3];
}

// Its encoding depends on whether the flags are used afterwards.
APART int lowest_bit(unsigned x) {
  return __builtin_ctz(x);
}

APART int variadic(int count, ...) {
  va_list arguments;
  va_start(arguments, count);
  int sum = 0;
  while (count--)
    sum += va_arg(arguments, int);
  va_end(arguments);
  return sum;
}

APART int large_frame(const char *text) {
  char buffer[70000];
  strcpy(buffer, text);
  use(buffer);
  return memcmp(buffer, "gallery!", 8) == 0;
}

__attribute__((cold, noinline)) int returns_twice(void) {
  if (setjmp(escape))
    return __builtin_frame_address(0) != NULL;
  longjmp(escape, 1);
}

__attribute__((hot, noinline, section("own"))) int atomic(void) {
  return __atomic_fetch_add(&counter, 1, __ATOMIC_SEQ_CST);
}

int other_name(void) __attribute__((alias("atomic")));
int exceptions(int kind);

int main(int argc, char **argv) {
  const unsigned char program[] = {1, 2, 2, 1, 0};
  struct wide wide = {{argc, 2, 3, 4}};
  long sum = pushes_arguments(argc) + computed_goto(program) + assembly(argc);
  for (int i = 0; i < 5 + argc; i++) {
    sum += jump_table(i);
    sum += exceptions(i);
  }
  sum += (long)constants(argc, (float)sum, argc) + vectors((lanes){argc})[0];
  sum += wide_integers((unsigned __int128)argc << 100) + realigned(argc, wide);
  sum += variadic(2, argc, 2) + large_frame(argv[argc] ? "" : "gallery!");
  printf("%ld\n", sum + returns_twice() + other_name() + lowest_bit(argc));
}
