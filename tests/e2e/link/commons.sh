# shellcheck shell=bash
# Common symbols merge to the largest size and the largest alignment.
# shellcheck source=tests/e2e/link/support/common.sh
source "$HERE/support/common.sh"

# merges SIZE ARGUMENT...
merges() {
  local address size
  exits 0 "${@:2}"
  read -r _ _ address size < <(llvm-nm -P app | grep '^heap ')
  expect "$LTOD_LINKER: ${*:2}" "$((16#$size)) $((16#$address % 1024))" "$1 0"
}

unit main.c 'char heap[8] __attribute__((aligned(1024)));
  main() { char *volatile p = heap; return *p; }' -fcommon
unit long.c 'char heap[300];' -fcommon
unit both.c 'char heap[500] __attribute__((aligned(1024)));' -fcommon
unit native.c 'char heap[700];' -fcommon -fno-lto
natively merges 300 main.o long.o
natively merges 500 long.o main.o both.o
natively merges 700 native.o main.o

# A member that has only another common symbol of that name stays out.
unit idle.c 'char heap[8]; __attribute__((constructor)) idle() { _exit(9); }' \
  -fcommon
llvm-ar rcs libidle.a idle.o
everywhere exits 0 main.o libidle.a

# Nor does a weak definition, a member or a shared library replace it.
unit weak.c '__attribute__((weak)) char heap[8] = {7};'
exits 0 weak.o main.o
unit valued.c 'char heap[8] = {7};'
llvm-ar rcs libvalued.a valued.o
exits 0 main.o libvalued.a
ltod_link -shared valued.o -o libvalued.so
exits 0 main.o ./libvalued.so

unit short.c 'char heap[8] __attribute__((aligned(1024)));' -fcommon -fno-lto
under "gold bfd" merges 700 short.o native.o main.o
refuses mold "sizes of the common symbol heap" short.o native.o main.o

ltod_link -r main.o long.o -o part.o
expect_match "-r" "$(llvm-nm -S part.o)" "12c C heap"
refuses mold "common symbol heap" -r main.o long.o
