# shellcheck shell=bash
# LLVMgold's options and lld's spellings of them take effect.
# shellcheck source=tests/e2e/link/support/common.sh
source "$HERE/support/common.sh"

unit main.c 'main() { return pick(); }'
unit pick.c 'pick() { return 5; }'
unit spare.c 'spare() { return 6; }'

exits 5 main.o pick.o -Wl,--thinlto-jobs=1,--thinlto-cache-dir=unused
expect "calls at -O2" "$(calls_from_main pick)" 0
exits 5 main.o pick.o -Wl,--lto-O0
expect "calls at --lto-O0" "$(calls_from_main pick)" 1
imports_nothing() {
  exits 5 main.o pick.o -Wl,-mllvm,-import-instr-limit=0
  expect "calls without importing" "$(calls_from_main pick)" 1
}
natively imports_nothing

expect_failure "O7: '7' is not a number from 0 to 3" \
  ltod_link main.o pick.o -Wl,-plugin-opt=O7
expect_failure "unknown LTO option 'sideways'" \
  ltod_link main.o pick.o -Wl,-plugin-opt=sideways
expect_failure "sample profile: cannot read absent.prof" \
  ltod_link main.o pick.o -Wl,--lto-sample-profile=absent.prof

exits 5 main.o pick.o -Wl,-plugin-opt=obj-path=kept.o
expect "kept objects" "$(echo kept.o*)" "kept.o kept.o1 kept.o2"
exits 5 main.o pick.o -Wl,--save-temps
expect_match save-temps "$(<app.resolution.txt)" "-r=pick.o,pick,pl"

rm app
ltod_link -o app main.o -Wl,--start-lib pick.o spare.o -Wl,--end-lib \
  -Wl,--thinlto-index-only=list,--thinlto-emit-imports-files
[[ ! -e app ]] || fail "an index-only link made a program"
expect "linked modules" "$(xargs <list)" "main.o pick.o"
expect "imports" "$(<main.o.imports)" pick.o
clang -c -x ir spare.o -fthinlto-index=spare.o.thinlto.bc -o skipped.o
expect "symbols of a module left out" "$(llvm-nm -j skipped.o 2>/dev/null)" ""
