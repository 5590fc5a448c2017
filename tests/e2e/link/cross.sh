# shellcheck shell=bash
# A link for AArch64 works under each linker.
# shellcheck source=tests/e2e/link/support/common.sh
source "$HERE/support/common.sh"

target=--target=aarch64-linux-gnu
unit main.c 'main() { return pick(); }' $target
unit pick.c '__thread int n = 5; pick() { return n++; }' $target

runs_on_arm() {
  local status=0
  ltod_link $target main.o pick.o -o app
  qemu-aarch64 -L /usr/aarch64-linux-gnu ./app || status=$?
  expect "$LTOD_LINKER" $status 5
}
everywhere runs_on_arm
