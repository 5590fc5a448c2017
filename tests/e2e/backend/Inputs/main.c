int printf(const char *format, ...);

int total(const int *values, int count);
int scale(int value);

static _Thread_local int calls;
int values[64];

__attribute__((constructor)) static void fill(void) {
  for (int i = 0; i < 64; i++)
    values[i] = i;
}

int main(int argc, char **argv) {
  (void)argv;
  calls += argc;
  printf("%d\n", scale(total(values, 63 + calls)));
  return 0;
}
