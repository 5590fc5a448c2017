# shellcheck shell=bash
# The recipe for Meson.
# REQUIRES: meson
# shellcheck source=tests/e2e/toolchains/support/common.sh
. "$HERE/support/common.sh"

CC=clang CC_LD=ltod AR=llvm-ar meson setup build --buildtype=release \
  -Db_lto=true -Db_lto_mode=thin
meson compile -C build
check build/program
