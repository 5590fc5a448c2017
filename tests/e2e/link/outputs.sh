# shellcheck shell=bash
# Each kind of output comes out right under each linker that takes it.
# shellcheck source=tests/e2e/link/support/common.sh
source "$HERE/support/common.sh"

unit main.c 'main() { return pick(); }'
unit pick.c '__thread int n = 5; pick() { return n++; }'
unit full.c 'main() { return pick(); }' -flto=full
everywhere exits 5 main.o pick.o -no-pie
everywhere exits 5 full.o pick.o
under lld exits 5 main.o pick.o -static
under "mold bfd lld" exits 5 main.o pick.o -static-pie
refuses gold no-dynamic-linker main.o pick.o -static-pie

links_in_two_steps() {
  ltod_link -r main.o pick.o -o part.o
  expect "the symbols of -r" "$(llvm-nm -gj --defined-only part.o | xargs)" "main n pick"
  exits 5 part.o
}
everywhere links_in_two_steps
