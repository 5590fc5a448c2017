# shellcheck shell=bash
# Cross links, through ld.ltod and through ltod-dtlto.
# shellcheck source=tests/e2e/toolchains/support/common.sh
. "$HERE/support/common.sh"

cross=(--target=aarch64-linux-gnu -static)
thin_cc "${cross[0]}" main.c triple.c
ltod_link "${cross[@]}" main.o triple.o -o program
check ./program qemu-aarch64
lld_link "${cross[@]}" -fthinlto-distributor="$BUILD/bin/ltod-dtlto" \
  main.o triple.o -o distributed
check ./distributed qemu-aarch64
