# shellcheck shell=bash
# The recipe for Make.
# shellcheck source=tests/e2e/toolchains/support/common.sh
. "$HERE/support/common.sh"

make -j2 CC=clang AR=llvm-ar CFLAGS='-O2 -flto=thin' \
  LDFLAGS='-O2 -flto=thin -fuse-ld=ltod'
check ./program
