# shellcheck shell=bash
# Each kind of link is made by the linker that was asked for, through the cache.
# shellcheck source=tests/e2e/plugin/support/common.sh
source "$HERE/support/common.sh"

c_file main.c 'main() { return pick(); }'
c_file pick.c '__thread int n = 5; pick() { return n++; }'
c_file full.c 'main() { return pick(); }' -flto=full
everywhere exits 5 main.o pick.o -no-pie
everywhere exits 5 full.o pick.o
under "mold bfd" exits 5 main.o pick.o -static-pie

in_two_steps() {
  ltod_link -r main.o pick.o -o part.o
  expect "the symbols of -r" "$(llvm-nm -gj --defined-only part.o | xargs)" "main n pick"
  exits 5 part.o
}
everywhere in_two_steps

for pair in "mold:mold " gold:gold-version; do
  LTOD_LINKER=${pair%:*} exits 5 main.o pick.o
  expect_match "the linker" "$(llvm-readelf -S -p .comment app)" "${pair#*:}"
  expect_match "--version" "$(LTOD_LINKER=${pair%:*} ld.ltod --version)" "${pair%:*}.*ld.ltod"
done
(($(counter link_hits) > 0)) || fail "the linkers share no result"
expect "failed links" "$(counter failed_links)" 0

fails_in_history() {
  expect_failure pick ltod_link main.o -o broken
  expect_match "$LTOD_LINKER" "$(ltod history -n 1)" ' failed '
}
everywhere fails_in_history

lists_only_own_inputs() {
  exits 5 main.o pick.o -Wl,--dependency-file=app.d
  expect_match "dependencies" "$(<app.d)" main.o
  [[ $(<app.d) != *"$LTOD_DIR"* ]] || fail "$LTOD_LINKER: $(<app.d)"
}
everywhere lists_only_own_inputs
