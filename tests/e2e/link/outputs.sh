# shellcheck shell=bash
# Each kind of output has lld's bytes, on each target.
# shellcheck source=tests/e2e/link/support/common.sh
source "$HERE/support/common.sh"

for kind in thin full; do
  make_sources -flto=$kind
  for output in -pie -no-pie -static -static-pie -shared -r; do
    links_like_lld main.o pick.o spare.o "$output"
  done
  for target in i386 aarch64; do
    make_sources -flto=$kind --target=$target-linux-gnu
    for output in -shared -r; do
      links_like_lld --target=$target-linux-gnu -nostdlib main.o pick.o spare.o "$output"
    done
  done
done

make_sources --target=aarch64-linux-gnu
links_like_lld --target=aarch64-linux-gnu main.o pick.o
qemu-aarch64 -L /usr/aarch64-linux-gnu out/app || expect "on AArch64" $? 5

make_sources
c_file full.c 'spare() { return pick(1); }' -flto=full
links_like_lld main.o full.o pick.o -rdynamic
make_sources -funified-lto
for mode in thin full; do
  links_like_lld main.o pick.o -Wl,--lto=$mode
done
