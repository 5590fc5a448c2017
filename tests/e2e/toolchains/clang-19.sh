# shellcheck shell=bash
# Bitcode from clang 19, linked by that clang and mixed with ours.
# shellcheck source=tests/e2e/toolchains/support/common.sh
. "$HERE/support/common.sh"

clang-19 -O2 -g -flto=thin -fuse-ld=ltod main.c triple.c -o program
check ./program
clang-19 -O2 -flto=thin -c triple.c
thin_cc main.c
for linker in mold gold bfd; do
  LTOD_LINKER=$linker ltod_link main.o triple.o -o mixed
  check ./mixed
done
