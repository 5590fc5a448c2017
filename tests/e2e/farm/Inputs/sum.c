// Stays in its own module.
__attribute__((noinline)) int sum(int count) {
  int total = 0;
  for (int i = 1; i <= count; i++)
    total += i;
  return total;
}
