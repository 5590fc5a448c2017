// Follows the Collatz sequence.
#include "example.h"

__attribute__((noinline)) int collatz_steps(long start) {
  int steps = 0;
  for (long value = start; value != 1; steps++)
    value = value % 2 ? 3 * value + 1 : value / 2;
  return steps;
}
