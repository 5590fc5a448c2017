// The program that deploy/quickstart links, edits and links again.
#include "example.h"

#include <stdio.h>

int main(void) {
  greet();
  printf("There are %d primes below 1000.\n", count_primes(1000));
  printf("27 reaches 1 after %d Collatz steps.\n", collatz_steps(27));
  return 0;
}
