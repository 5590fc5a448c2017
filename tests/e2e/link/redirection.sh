# shellcheck shell=bash
# --wrap and --defsym redirect calls between bitcode files.
# shellcheck source=tests/e2e/link/support/common.sh
source "$HERE/support/common.sh"

for kind in thin full; do
  unit $kind-main.c 'main() { return toll(); }' -flto=$kind
  unit $kind-toll.c 'toll() { return 3; }' -flto=$kind
  unit $kind-wrap.c '__wrap_toll() { return 40 + __real_toll(); }' -flto=$kind
done
llvm-ar rcs libwrap.a thin-wrap.o thin-toll.o
everywhere exits 43 thin-main.o libwrap.a -Wl,--wrap=toll
# Full LTO puts the caller into the object that defines the wrapped name.
natively exits 43 full-{main,toll,wrap}.o -Wl,--wrap,toll

unit detour.c 'detour() { return 9; }'
everywhere exits 9 thin-{main,toll}.o detour.o -Wl,--defsym=toll=detour
under "auto bfd lld" exits 9 thin-main.o detour.o -Wl,--defsym=toll=detour+0
refuses mold "cannot compute" thin-main.o detour.o -Wl,--defsym=toll=detour+0

# An absolute symbol cannot be reached relative to the program counter.
unit address.c 'extern char level[]; main() { return (long)level; }' -fPIE
unit level.c '__asm__(".globl level; .set level, 21");' -fno-lto
exits 21 address.o level.o
everywhere exits 22 address.o -Wl,--defsym=level=22

echo 'toll = detour;' >assign.ld
exits 9 thin-{main,toll}.o detour.o assign.ld
refuses mold "linker script assign.ld" thin-main.o detour.o assign.ld
echo 'PROVIDE(toll = detour);' >provide.ld
exits 3 thin-{main,toll}.o detour.o provide.ld
