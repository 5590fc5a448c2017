# shellcheck shell=bash
# Links in which LLVMgold gives a wrong program, and the plugin a right one.
# shellcheck source=tests/e2e/plugin/support/common.sh
source "$HERE/support/common.sh"

# merges SIZE ARGUMENT...: common symbols get the largest size and alignment.
merges() {
  local address size
  exits 0 "${@:2}"
  read -r _ _ address size < <(llvm-nm -P app | grep '^heap ')
  expect "$LTOD_LINKER: ${*:2}" "$((16#$size)) $((16#$address % 1024))" "$1 0"
}

c_file main.c 'char heap[8] __attribute__((aligned(1024)));
  main() { char *volatile p = heap; return *p; }' -fcommon
c_file long.c 'char heap[300];' -fcommon
c_file both.c 'char heap[500] __attribute__((aligned(1024)));' -fcommon
c_file native.c 'char heap[700];' -fcommon -fno-lto
everywhere merges 300 main.o long.o
everywhere merges 500 long.o main.o both.o
everywhere merges 700 native.o main.o
LTOD_LINKER=mold expect_failure "mold loses the common symbol heap" ltod_link -r main.o long.o

# A member that has only another common symbol of that name stays out.
c_file idle.c 'char heap[8]; __attribute__((constructor)) idle() { _exit(9); }' -fcommon
llvm-ar rcs libidle.a idle.o
everywhere exits 0 main.o libidle.a

for kind in thin full; do
  c_file $kind-main.c 'main() { return toll(); }' -flto=$kind
  c_file $kind-toll.c 'toll() { return 3; }' -flto=$kind
  c_file $kind-wrap.c '__wrap_toll() { return 40 + __real_toll(); }' -flto=$kind
done
llvm-ar rcs libwrap.a thin-wrap.o thin-toll.o
everywhere exits 43 thin-main.o libwrap.a -Wl,--wrap=toll
# Full LTO puts the caller into the object that defines the wrapped name.
everywhere exits 43 full-{main,toll,wrap}.o -Wl,--wrap,toll

c_file detour.c 'detour() { return 9; }'
everywhere exits 9 thin-{main,toll}.o detour.o -Wl,--defsym=toll=detour
echo 'toll = detour;' >assign.ld
under bfd exits 9 thin-{main,toll}.o detour.o assign.ld
