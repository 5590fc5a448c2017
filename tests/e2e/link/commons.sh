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
everywhere merges 300 main.o long.o
everywhere merges 500 long.o main.o both.o
everywhere merges 700 native.o main.o

# A member that has only another common symbol of that name stays out.
unit idle.c 'char heap[8]; __attribute__((constructor)) idle() { _exit(9); }' \
  -fcommon
llvm-ar rcs libidle.a idle.o
everywhere exits 0 main.o libidle.a

ltod_link -r main.o long.o -o part.o
expect_match "-r" "$(llvm-nm -S part.o)" "12c C heap"
refuses mold "common symbol heap" -r main.o long.o
