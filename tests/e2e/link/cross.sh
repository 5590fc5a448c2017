# shellcheck shell=bash
# Links for AArch64 and i386 work under each linker.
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
natively runs_on_arm

# With no -m, the bitcode tells the machine.
ld.ltod -shared pick.o -o pick.so
expect_match machine "$(llvm-readelf -h pick.so)" AArch64

unit host.c 'main() { return pick(); }'
expect_failure "pick.o is bitcode for aarch64.*, but the link is for elf_x86_64" \
  ltod_link host.o pick.o

# Full LTO puts the caller and the wrapped function into one 32-bit object.
flags=(-m32 -flto=full -fcommon)
# shellcheck disable=SC2016 # The dollar sign is the assembler's.
unit start.c 'char heap[8] __attribute__((aligned(64)));
  _start() { __asm__ volatile("int $0x80" : : "a"(1), "b"(toll()), "c"(heap)); }' \
  "${flags[@]}"
unit toll.c 'toll() { return 3; }' "${flags[@]}"
unit wrap.c '__wrap_toll() { return 40 + __real_toll(); }' "${flags[@]}"
unit heap.c 'char heap[300];' -m32 -fcommon -fno-lto

runs_on_i386() {
  local status=0
  ltod_link -m32 -nostdlib -static start.o toll.o wrap.o heap.o -Wl,--wrap=toll -o app
  qemu-i386 ./app || status=$?
  expect "$LTOD_LINKER" $status 43
  expect_match "$LTOD_LINKER: heap" "$(llvm-nm -S app)" "[048c]0 0*12c [bB] heap"
}
natively runs_on_i386
