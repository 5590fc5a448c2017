# shellcheck shell=bash
# What cannot be replayed is compiled every time, and still comes out right.
# shellcheck source=tests/e2e/code/support/code.sh
source "$HERE/support/code.sh"

# program CONSTANT FLAG...: only main uses the constant.
program() {
  thin_cc "${@:2}" -x c - -o program.o <<END
volatile int sink;
static void target(void) { sink++; }
void (*volatile pointer)(void) = target;
__attribute__((noinline)) static void large(void) {
  volatile char frame[5000];
  frame[sink] = 1;
  pointer();
}
int main(void) { large(); return sink == $1; }
END
}

# A machine pass's warning comes again, though the function is unchanged.
for constant in 2 3; do
  program $constant -Wframe-larger-than=1000
  counting ltod_link program.o -o program 2>warnings
  expect_match "warning" "$(cat warnings)" "stack frame size .* 'large'"
done
expect "reused beside the warning" "$reused" 1

# The thunk exists only if a function that calls it goes through every pass.
for constant in 2 3; do
  program $constant -mretpoline
  counting ltod_link program.o -o program
  ./program
done
expect "reused with retpolines" "$reused" 0

for constant in 2 3; do
  program $constant
  counting ltod_link program.o -Wl,-plugin-opt=-enable-ipra -o program
  ./program
done
expect "reused with an unknown option" "$reused" 0

# Options that only tune the optimizer leave code reuse on.
for constant in 2 3; do
  program $constant
  counting ltod_link program.o -o program \
    -Wl,-mllvm,-hot-cold-split,-mllvm,-inlinehint-threshold=360
  ./program
done
expect "reused with harmless options" "$reused" 2

# Those that only a module pass reads are in no function's key.
counting ltod_link program.o -o program -Wl,-mllvm,-inlinehint-threshold=360
expect "compiled without hot/cold splitting" "$compiled" 0
