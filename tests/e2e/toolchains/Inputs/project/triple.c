int triple(int n) {
  return n * 3;
}
