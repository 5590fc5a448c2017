// SALT makes a module that no cache has seen.
#include <stdio.h>

int twice(int value);
int sum(int count);

int main(int argc, char **argv) {
  (void)argv;
  printf("%d %d\n", twice(SALT), sum(argc + 3));
  return 0;
}
