// Many kinds of instructions, constants and side effects of passes.
#include <stdarg.h>
#include <stdatomic.h>
#include <stdio.h>
#include <string.h>

#define KEEP __attribute__((noinline))
#define BIAS 1

typedef int quad __attribute__((vector_size(16)));
struct pair {
  long first, second;
};

int classes(int seed);
static int numbers[64];
static _Atomic int shared;
static _Thread_local int own;

// A pass turns this into a new global.
KEEP int table(int key) {
  switch (key) {
  case 0:
    return 11;
  case 1:
    return -4;
  case 2:
    return 700;
  case 3:
    return 19;
  case 4:
    return 123456;
  default:
    return 0;
  }
}

KEEP int interpret(const unsigned char *code) {
  static const void *const labels[] = {&&add, &&twice, &&stop};
  int value = 0;
  goto *labels[*code++];
add:
  value += 3;
  goto *labels[*code++];
twice:
  value *= 2;
  goto *labels[*code++];
stop:
  return value;
}

// Vectorizing this makes loop and scope nodes, and aligns `numbers`.
KEEP void scale(int *out, const int *in, int count) {
  for (int i = 0; i < count; i++)
    out[i] = (in[i] * 3) + numbers[i & 63];
  for (int i = 0; i < 64; i++)
    numbers[i] += count;
}

KEEP int atomics(int expected) {
  atomic_store_explicit(&shared, 5, memory_order_release);
  atomic_signal_fence(memory_order_seq_cst);
  atomic_compare_exchange_strong(&shared, &expected, 9);
  atomic_thread_fence(memory_order_acquire);
  return atomic_fetch_or(&shared, 2) + expected + own++;
}

KEEP quad vectors(quad a, int x) {
  a[1] = x;
  return __builtin_shufflevector(a, a + (quad){1, 2, 3, 4}, 3, 6, -1, 0);
}

KEEP struct pair swap(struct pair pair) {
  struct pair swapped = {pair.second, pair.first};
  return swapped;
}

KEEP long double reals(float x, __int128 wide) {
  return x < 0.5F ? -x : ((long double)wide / 3) + __builtin_fabs(x * 2.5);
}

KEEP int total(int count, ...) {
  va_list list;
  va_start(list, count);
  int sum = 0;
  while (count--)
    sum += va_arg(list, int);
  va_end(list);
  return sum;
}

KEEP int assembly(int x) {
  __asm__ volatile("" : "+r"(x));
  __asm__ goto("" : : : : other);
  return x;
other:
  return -x;
}

KEEP int assumed(const int *values, int count) {
  const int *aligned = __builtin_assume_aligned(values, 4);
  __builtin_assume(count > 0);
  return __builtin_expect(count > 100, 0) ? 0 : aligned[count - 1];
}

KEEP unsigned divisor(unsigned a, unsigned b) {
  return b ? divisor(b, a % b) : a;
}

KEEP int edited(int x) {
  return x + BIAS;
}

int main(int count, char **arguments) {
  char copy[count + 16];
  int scaled[40] = {1, 2, 3};
  strcpy(copy, "variety");
  printf("start\n");
  scale(scaled, scaled + 20, count + 17);
  printf("%d %d %d %d %ld %.2Lf %d %d %d %u %d %d %s %d\n", table(count),
         interpret((const unsigned char *)"\0\1\0\2"), atomics(count + 4),
         vectors((quad){count, 5, 6, 7}, 8)[1],
         swap((struct pair){count, 2}).first, reals((float)count, 10),
         total(2, count, 4), assembly(count), assumed(scaled, count),
         divisor(count * 84, 36), classes(count), edited(count), copy,
         !arguments[0]);
  return 0;
}
