int printf(const char *format, ...);

struct range {
  int low;
  int high;
};

static int calls;
// EARLY

__attribute__((noinline)) static void trace(const char *what) {
  printf("%s %d\n", what, ++calls);
}

int clamp(int value, signed char limit) {
  struct range range = {0, limit};
  trace("clamp"); // STOP
  return value > range.high ? range.high : value;
}
