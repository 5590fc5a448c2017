# shellcheck shell=bash
# The constructors of archive members run in the order that lld gives them.
# shellcheck source=tests/e2e/link/support/common.sh
source "$HERE/support/common.sh"

# Each module prints its name, and refers to those after the colon.
for module in a: b:e c:a d:cf e: f:ba main:d; do
  name=${module%:*}
  calls=$(fold -w1 <<<"${module#*:}" | sed '/./s/$/();/')
  unit "$name.c" "$name() { $calls return 0; }
    __attribute__((constructor)) static begin() { printf(\"$name \"); }"
done
llvm-ar rcs liball.a {a,b,c,d,e,f}.o
llvm-ar rcsT libthin.a {f,e,d}.o

runs_as_with_lld() {
  lld_link "$@" -o want
  ltod_link "$@" -o got
  expect "$*" "$(./got)" "$(./want)"
}
runs_as_with_lld main.o liball.a
runs_as_with_lld liball.a main.o
runs_as_with_lld -Wl,--start-lib {a,b,c}.o -Wl,--end-lib main.o libthin.a
runs_as_with_lld main.o -Wl,--push-state,--whole-archive libthin.a -Wl,--pop-state liball.a
