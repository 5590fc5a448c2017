# shellcheck shell=bash
# lld's options give lld's bytes, and are cached.
# shellcheck source=tests/e2e/link/support/common.sh
source "$HERE/support/common.sh"

make_sources
echo 'other' >order
echo 'SECTIONS { .mine : { *pick.o(.text.twin) } } INSERT AFTER .text;' >names.ld
echo '{ global: pick; local: *; };' >exports
while read -r -a options; do
  links_like_lld main.o pick.o spare.o "${options[@]}"
done <<'END'
-Wl,--lto-O0
-Wl,--lto-O3,--lto-CGO1
-Wl,--icf=safe,--gc-sections,--emit-relocs
-Wl,-z,pack-relative-relocs,-z,retpolineplt,--build-id=fast
-Wl,--symbol-ordering-file=order
-Wl,-T,names.ld,-Map=out/map
-shared -Wl,--version-script=exports,--dependency-file=out/app.d
-Wl,--wrap=twin,--defsym=__wrap_twin=other
-Wl,-mllvm,-import-instr-limit=0
-Wl,-mllvm,-mcpu=haswell,-plugin-opt=-align-all-functions=6
-Wl,-plugin-opt=mcpu=native
-fno-function-sections -fno-data-sections
-Wl,--lto-basic-block-sections=all,--lto-unique-basic-block-section-names
-Wl,--lto-basic-block-address-map
-Wl,--lto-newpm-passes=ipsccp,--lto-aa-pipeline=basic-aa,--disable-verify
-Wl,--lto-whole-program-visibility,--lto-validate-all-vtables-have-type-infos
-Wl,--lto-obj-path=out/kept
-Wl,--opt-remarks-filename,out/remarks,--opt-remarks-passes,inline
-Wl,--thinlto-jobs=1,--threads=1,--no-fat-lto-objects
END

ltod_link main.o pick.o -Wl,--thinlto-cache-dir=unused
[[ ! -e unused ]] || fail "lld's cache was used"
make_sources -flto=full
links_like_lld main.o pick.o -rdynamic -Wl,--lto-partitions=2,--lto-obj-path=out/kept
