int value(void);
void report(int number);

int main(void) {
  report(value());
}
