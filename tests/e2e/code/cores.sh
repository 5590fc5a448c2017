# shellcheck shell=bash
# A full LTO link spreads over idle cores without changing its bytes, and after
# an edit compiles the edited function alone.
# shellcheck source=tests/e2e/code/support/code.sh
source "$HERE/support/code.sh"

# program CONSTANT: compiles 120 functions, of which one uses the constant.
program() {
  {
    echo 'volatile int sink;'
    echo '#define STEP(n) sink = sink * (n) + x;'
    echo '#define FIVE(n) STEP(n) STEP(n + 1) STEP(n + 2) STEP(n + 3) STEP(n + 4)'
    for i in $(seq 120); do
      echo "__attribute__((used)) void f$i(int x) {"
      echo "  FIVE($i) FIVE($i + 9) FIVE($i + 19) FIVE($i + 29) FIVE($i + 39) }"
    done
    echo "int main(void) { return sink + $1; }"
  } | clang -O1 -g -flto -c -x c - -o program.o
}

link() {
  clang -O1 -flto -fuse-ld=ltod program.o -o "$1"
}

program 0
LTOD_DIR=$PWD/one LTOD_JOBS=1 link alone
export LTOD_JOBS=3
counting link spread
cmp alone spread
# The store was empty, so whatever the worker reused came from its copies.
((reused > 0)) || fail "no function came from another core"
expect "functions" $((reused + compiled)) 121

program 7
LTOD_VERIFY=1 counting link edited
expect "compiled after the edit" "$compiled" 1
status=0
./edited || status=$?
expect "exit status" "$status" 7
