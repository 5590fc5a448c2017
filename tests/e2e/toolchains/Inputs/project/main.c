int printf(const char *format, ...);
int triple(int n);

int main(int argc, char **argv) {
  (void)argv;
  printf("%d\n", triple(argc + 13));
  return 0;
}
