#include <stdio.h>

volatile long sink;

long step(long n, int mode) {
  if (n < 0) {
    for (int i = 0; i < mode; i++)
      fprintf(stderr, "%ld %d %ld\n", n, i, sink++);
    fprintf(stderr, "negative: %ld\n", n * sink);
    return sink;
  }
  return mode ? n * 3 + 1 : n / 2;
}
