# shellcheck shell=bash
# LTO keeps and exports the symbols that the command line asks for.
# shellcheck source=tests/e2e/link/support/common.sh
source "$HERE/support/common.sh"

# exports WANT ARGUMENT...
exports() {
  ltod_link -o out "${@:2}"
  expect "${LTOD_LINKER:-auto}: ${*:2}" "$(exported out '^api')" "$1"
}

unit main.c 'main() { return 0; }'
unit api.c 'api_one() { return 1; } api_two() { return 2; }'
echo '{ global: api_two; local: *; };' >two.map
everywhere exports "api_one api_two" main.o api.o -rdynamic
everywhere exports api_two -shared api.o -Wl,--version-script=two.map
echo '{ api_one; };' >one.list
everywhere exports api_one main.o api.o -Wl,--dynamic-list=one.list
under "mold bfd lld" exports api_one main.o api.o '-Wl,--export-dynamic-symbol=api_o*'
refuses gold pattern main.o api.o '-Wl,--export-dynamic-symbol=api_o*'

echo '{ global: api_*; local: api_one; *; };' >except.map
under "auto bfd lld" exports api_two -shared api.o \
  -Wl,--version-script=except.map
echo 'A { global: api_*; local: *; }; B { global: api_t*; } A;' >later.map
exports "api_one@@A api_two@@B" -shared api.o -Wl,--version-script=later.map
# LTO removes api_one, which is no reason for a warning.
echo '{ global: api_two; local: api_one; };' >named.map
for strictness in -O1 --no-undefined-version; do
  exports api_two -shared api.o \
    -Wl,--version-script=named.map,--fatal-warnings,$strictness
done

unit old.c 'first() { return 1; } second() { return 2; }
  __asm__(".symver first, api@A\n.symver second, api@@B");'
echo 'A { global: api; local: *; }; B { global: api; } A;' >versions.map
under "auto bfd lld" exports "api@@B api@A" -shared old.o \
  -Wl,--version-script=versions.map
refuses mold "version of api@" -shared old.o -Wl,--version-script=versions.map

llvm-ar rcs libapi.a api.o
keeps_undefined() {
  exits 0 main.o libapi.a -Wl,-u,api_two
  expect -u "$(llvm-nm -j app | grep ^api)" api_two
}
everywhere keeps_undefined
excluded=(-shared main.o libapi.a "-Wl,-u,api_two,--exclude-libs=ALL")
under "mold bfd lld" exports "" "${excluded[@]}"
refuses gold exclude-libs "${excluded[@]}"

unit begin.c 'begin() { _exit(8); }'
everywhere exits 8 -nostartfiles begin.o -Wl,-e,begin
