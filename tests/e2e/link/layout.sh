# shellcheck shell=bash
# Scripts and maps know objects by lld's names, and unwind tables stay whole.
# shellcheck source=tests/e2e/link/support/common.sh
source "$HERE/support/common.sh"

mkdir 'sub dir'
unit main.c 'extern first[]; main() { return first[0] - first[1]; }'
unit full.c '__attribute__((used)) static whole() {}' -flto=full
unit one.c '__attribute__((section(".table"), used)) static entry = 1;'
unit nine.c '__attribute__((section(".table"), used)) static entry = 9;' \
  -o 'sub dir/nine.o'
cat >table.ld <<'SCRIPT'
SECTIONS { .table : { first = .; KEEP(*dir/*nine.o(.table)) KEEP(*.o(.table)) } }
INSERT AFTER .data;
SCRIPT
under "auto lld" exits 8 main.o full.o one.o 'sub dir/nine.o' -T table.ld \
  -Wl,--lto-partitions=2
refuses gold INSERT main.o one.o -T table.ld

unit zero.c 'main() { return 0; }'
llvm-ar rcs libzero.a zero.o
maps_modules() {
  exits 0 libzero.a full.o -Wl,-Map=app.map
  grep -qF '/app.lto.libzero.a(zero.o at ' app.map
  grep -qF /app.lto.o app.map
}
natively maps_modules

# A static program finds its unwind tables by crtbegin.o and crtend.o.
echo 'int main() { try { throw 6; } catch (int n) { return n; } }' >throw.cc
thin_cc throw.cc
natively exits 6 -static throw.o -lstdc++
