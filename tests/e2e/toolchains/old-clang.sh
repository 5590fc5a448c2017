# shellcheck shell=bash
# Bitcode from Debian's oldest clang, linked by that clang and mixed with ours.
# shellcheck source=tests/e2e/toolchains/support/common.sh
. "$HERE/support/common.sh"

old_clang=$(command -v clang-14 || command -v clang-17)
"$old_clang" -O2 -g -flto=thin -fuse-ld=ltod main.c triple.c -o program
check ./program
"$old_clang" -O2 -flto=thin -c triple.c
ltod_link main.c triple.o -o mixed
check ./mixed
lld_link main.c triple.o -o by-lld
cmp mixed by-lld
