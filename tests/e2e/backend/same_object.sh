# shellcheck shell=bash
# `ltod backend` makes the object that clang makes of the same command.
# shellcheck source=tests/e2e/backend/support/common.sh
. "$HERE/support/common.sh"

# Prints what matters of an object, whatever the order of its string table.
describe() {
  llvm-objdump --full-contents --reloc --syms - <"$1" |
    awk '/^Contents of section/ { skip = /\.(strtab|symtab):/ } !skip'
}

same_as_clang() {
  local command=(clang -c -x ir main.o -fthinlto-index=main.o.thinlto.bc "$@")
  "${command[@]}" -o out.o
  describe out.o >want
  rm out.o
  ltod backend "${command[@]}" -o out.o
  describe out.o | diff want - || fail "the objects differ with $*"
}

compile
thin_link -O2
same_as_clang
same_as_clang -O1 -fno-pic -mcmodel=kernel -fno-use-init-array -fno-addrsig
same_as_clang -O2 -ffunction-sections -fdata-sections -fno-unique-section-names
same_as_clang -O3 -march=haswell -ffast-math -fno-unroll-loops -Wall -Werror
same_as_clang -Oz -femulated-tls -fno-zero-initialized-in-bss -fstack-size-section
same_as_clang -O2 -fno-vectorize -mllvm -inline-threshold=0 -falign-loops=64
same_as_clang -O2 -fbasic-block-sections=all -Wa,-mrelax-relocations=no
same_as_clang -O2 -fcs-profile-generate=counts

compile -g
thin_link -O2
same_as_clang -O2 -g
same_as_clang -O2 -g -gstrict-dwarf -glldb

# Side files have clang's names, on a hit too.
for _ in miss hit; do
  rm -f out.dwo out.opt.yaml
  ltod backend clang -c -x ir main.o -fthinlto-index=main.o.thinlto.bc -O2 \
    -g -gsplit-dwarf -fsave-optimization-record -o out.o
  expect_match 'the .dwo file' "$(llvm-dwarfdump out.dwo)" main.c
  grep -q 'Callee: *total' out.opt.yaml
done

compile --target=aarch64-linux-gnu
ld.lld --thinlto-index-only -shared "${objects[@]}"
same_as_clang -O2 --target=aarch64-linux-gnu -fPIC
