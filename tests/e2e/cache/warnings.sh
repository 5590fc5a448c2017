# shellcheck shell=bash
# LLVM's warnings reach the user from every cache, and its errors are not cached.
# shellcheck source=tests/e2e/support/program.sh
source "$SOURCE/tests/e2e/support/program.sh"

cat >main.c <<'END'
void risky(void) __attribute__((warning("think twice")));
void fatal(void) __attribute__((error("never")));
int main(void) {
  risky();
#ifdef FATAL
  fatal();
#endif
}
END
echo '__attribute__((weak, noinline)) void risky(void) { __asm__(""); }
__attribute__((weak, noinline)) void fatal(void) { __asm__(""); }' >other.c
echo 'int spare;' >spare.c
thin_cc main.c other.c spare.c
for inputs in other.o other.o "other.o spare.o"; do
  # shellcheck disable=SC2086
  expect_match "warning" "$(ltod_link main.o $inputs -o app 2>&1)" \
    'warning.*risky.*think twice'
done
thin_cc -DFATAL main.c
for _ in cold again; do
  expect_failure 'error.*fatal.*never' ltod_link main.o other.o -o app
done
