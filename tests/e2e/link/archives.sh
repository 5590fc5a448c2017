# shellcheck shell=bash
# A link takes from archives the members that lld would take.
# shellcheck source=tests/e2e/link/support/common.sh
source "$HERE/support/common.sh"

unit main.c 'main() { return pick(); }'
unit pick.c 'pick() { return 5; }'
unit idle.c '__attribute__((constructor)) idle() { _exit(99); }'
llvm-ar rcs libpick.a idle.o pick.o
everywhere exits 5 -L. -lpick main.o
llvm-ar rcsT libthin.a idle.o pick.o
everywhere exits 5 main.o libthin.a

under "mold gold lld" exits 5 main.o -Wl,--start-lib idle.o pick.o -Wl,--end-lib
refuses gold "only objects" main.o -Wl,--start-lib libpick.a -Wl,--end-lib
refuses gold "no group" main.o -Wl,--start-group,--start-lib pick.o -Wl,--end-lib,--end-group
refuses bfd "no --start-lib" main.o -Wl,--start-lib pick.o -Wl,--end-lib
llvm-ar rcS libbare.a pick.o
under "mold lld" exits 5 main.o libbare.a
refuses gold "llvm-ranlib" main.o libbare.a

# Only code generation calls __modti3.
unit wide.c 'volatile __int128 a = 50, b = 7; main() { return a % b; }'
unit helper.c '__int128 __modti3(__int128 a, __int128 b) { return a - b; }'
llvm-ar rcs libhelper.a helper.o
everywhere exits 43 wide.o libhelper.a -static-libgcc
# As in lld, the shared libgcc's definition keeps the member out.
exits 1 wide.o libhelper.a

unit asks.c $'#pragma comment(lib, "pick")\nmain() { return pick(); }'
everywhere exits 5 asks.o -L.
expect_failure "cannot find the library 'pick'" ltod_link asks.o pick.o

unit rival.c 'pick() { return 6; }'
expect_failure "duplicate symbol.*(pick.o.*rival.o|rival.o.*pick.o)" \
  ltod_link main.o pick.o rival.o
exits 6 main.o rival.o pick.o -Wl,-z,muldefs

unit fat-main.c 'main() { return pick(); }' -ffat-lto-objects
unit fat-pick.c 'pick() { return 7; }' -ffat-lto-objects
llvm-ar rcs libfat.a fat-pick.o
inlines_fat() {
  exits 7 fat-main.o libfat.a "$@"
  expect "calls that LTO left" "$(calls_from_main pick)" 0
}
under "auto bfd" inlines_fat
under lld inlines_fat -ffat-lto-objects
refuses mold "fat objects" fat-main.o libfat.a
