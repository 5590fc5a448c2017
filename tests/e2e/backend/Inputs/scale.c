__attribute__((noinline)) static int factor(int value) {
  return value > 0 ? 2 : 3;
}

int scale(int value) {
  return value * factor(value);
}
