# shellcheck shell=bash
# ld.ltod picks a linker that takes the options, and else hands the link on.
# shellcheck source=tests/e2e/link/support/common.sh
source "$HERE/support/common.sh"

unit native.c 'main() { return 4; }' -fno-lto
picks mold native.o
[[ ! -e $LTOD_DIR/v1 ]] || fail "a link without bitcode used the cache"
expect_match --version "$(ld.ltod --version)" '^mold .*GNU.*ld\.ltod [0-9]'
expect_match -v "$(LTOD_LINKER=bfd ld.ltod -v)" '^GNU ld'

unit main.c 'main() { return 4; }'
picks mold main.o -Wl,--icf=all
picks mold main.o -Wl,--build-id=fast,--threads,2,--error-limit=0,--library=m
exits 4 main.o -Wl,-z,pack-relative-relocs
: >empty.o
picks bfd main.o empty.o
picks gold main.o -Wl,--detect-odr-violations
picks bfd main.o -Wl,--no-ld-generated-unwind-info,--reduce-memory-overheads
echo 'SECTIONS { .extra : { *(.extra) } } INSERT AFTER .data;' >extra.ld
picks bfd main.o -T extra.ld
echo 'unused = main;' >alias.ld
expect_failure "-o needs a value" ld.ltod main.o -o
expect_failure "no native linker .*--no-such-option" \
  ltod_link main.o -Wl,--no-such-option

cat >cfi.cc <<'SOURCE'
struct A { virtual int f() { return 1; } };
struct B : A { int f() override { return 4; } };
A *volatile objects[] = {new A, new B};
int main() { return objects[1]->f(); }
SOURCE
thin_cc -fvisibility=hidden -fsanitize=cfi-vcall -fno-sanitize-ignorelist cfi.cc
picks gold cfi.o -lstdc++ alias.ld
under lld exits 4 cfi.o -lstdc++
refuses bfd "control-flow integrity" cfi.o -lstdc++

expect_failure "cannot carry out --thinlto-single-module.*fallback is off" \
  ltod_link main.o -Wl,--thinlto-single-module=main
expect_failure "cannot load pass plugins.*fallback is off" \
  ltod_link main.o -Wl,-plugin-opt=-load=libm.so.6
expect_failure "cannot detect the CPU.*fallback is off" \
  ltod_link main.o -Wl,-plugin-opt=mcpu=native
export LTOD_FALLBACK=1
picks lld main.o -Wl,--lto-validate-all-vtables-have-type-infos 2>log
expect_match warning "$(<log)" "warning: .*the toolchain's own LTO"

# The producer's name is in six-bit characters: this makes "LLVM22" "LLVM32".
python3 - <<'PYTHON'
bits = int.from_bytes(data := open("main.o", "rb").read(), "little")
name = sum(code << 6 * i for i, code in enumerate([37, 37, 47, 38, 54, 54]))
at = next(i for i in range(400) if bits >> i & (1 << 36) - 1 == name)
open("newer.o", "wb").write((bits + (1 << at + 24)).to_bytes(len(data), "little"))
PYTHON
picks lld newer.o 2>log
expect_match warning "$(<log)" "newer.o comes from LLVM32.*own LTO"
LTOD_LINKER=gold picks gold newer.o 2>log
expect "warnings" "$(wc -l <log)" 1
