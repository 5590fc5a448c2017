// Small enough to be imported.
int twice(int value) {
  return 2 * value;
}
