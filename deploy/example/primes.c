// Counts primes by trial division.
#include "example.h"

__attribute__((noinline)) int count_primes(int limit) {
  int count = 0;
  for (int number = 2; number < limit; number++) {
    int divisor = 2;
    while (number % divisor)
      divisor++;
    count += divisor == number;
  }
  return count;
}
