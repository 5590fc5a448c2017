# shellcheck shell=bash
# The recipe for Meson, with its ThinLTO cache option.
# shellcheck source=tests/e2e/toolchains/support/common.sh
. "$HERE/support/common.sh"

build() {
  CC=clang CC_LD=$1 AR=llvm-ar meson setup build --buildtype=release \
    -Db_lto=true -Db_lto_mode=thin -Db_thinlto_cache=true
  meson compile -C build
}
build_with_both program
check build/program
