# shellcheck shell=bash
# Bitcode from clang 14, linked by that clang and mixed with ours.
# REQUIRES: clang-14
# shellcheck source=tests/e2e/toolchains/support/common.sh
. "$HERE/support/common.sh"

clang-14 -O2 -g -flto=thin -fuse-ld=ltod main.c triple.c -o program
check ./program
clang-14 -O2 -flto=thin -c triple.c
ltod_link main.c triple.o -o mixed
check ./mixed
