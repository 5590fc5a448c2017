// What the files of the example offer each other.
#pragma once

void greet(void);
int count_primes(int limit);
int collatz_steps(long start);
