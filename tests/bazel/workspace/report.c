#include <stdio.h>

__attribute__((noinline)) void report(int number) {
  printf("%d\n", number);
}
