# shellcheck shell=bash
# LTOD_VERIFY catches a stale result from each cache, and the setting `reuse` avoids
# those that it can turn off.
# UNSUPPORTED: sanitize

write_program() {
  echo "int main(int count) { int base = $1; return count * 1000 + base * 3; }" >main.c
  clang -w -O2 -Xclang -disable-llvm-passes -emit-llvm -c main.c -o - |
    opt --thinlto-bc -o main.o
}

# check PURPOSE PROGRAM [REUSE]: plants the fault in that program's keys.
check() {
  mkdir -p "$1/lib"
  cp -rl "$BUILD/bin" "$1"
  cp -rl "$BUILD/lib/ltod" "$1/lib"
  ln -f "$BUILD/tests/faulty-$2" "$1/lib/ltod/ltod-$2"
  local PATH=$PWD/$1/bin:$PATH
  write_program 11
  LTOD_VERIFY=1 ltod_link main.o -o first
  write_program 12
  lld_link main.o -o right
  ltod_link main.o -o stale
  ! cmp -s stale right || fail "$1: the fault does not show"
  LTOD_VERIFY=1 expect_failure 'verification failed' ltod_link main.o -o verified
  if [[ ${3-} ]]; then
    LTOD_REUSE=$3 ltod_link main.o -o careful
    cmp careful right
  fi
  ltod stop
  rm -r "$1" "$LTOD_DIR"
}

check job daemon
check job worker
check module worker backend
check function worker module
check "machine code" worker module
