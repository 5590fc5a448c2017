int clamp(int value, signed char limit);

int main(int argc, char **argv) {
  (void)argv;
  return clamp(argc, (signed char)argc) - 1;
}
