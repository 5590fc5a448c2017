#include <stdio.h>

long step(long n, int mode);

int main(int argc, char **argv) {
  (void)argv;
  long steps = 0;
  for (long start = argc; start < 3000; start++)
    for (long n = start; n != 1; steps++)
      n = step(n, (int)(n & 1));
  printf("%ld\n", steps);
  return 0;
}
