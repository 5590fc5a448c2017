# shellcheck shell=bash
# The recipe for a PGO build that BOLT then rewrites.
# shellcheck source=tests/e2e/toolchains/support/common.sh
. "$HERE/support/common.sh"

ltod_link -fprofile-generate main.c triple.c -o instrumented
LLVM_PROFILE_FILE=raw.profraw ./instrumented
llvm-profdata merge raw.profraw -o app.profdata
thin_cc -fprofile-use=app.profdata main.c triple.c

build() {
  mkdir build
  clang -O2 -flto=thin "-fuse-ld=$1" -Wl,--emit-relocs main.o triple.o -o build/plain
  llvm-bolt build/plain -o build/program --reorder-blocks=ext-tsp \
    --reorder-functions=cdsort
}
build_with_both plain program
expect "output" "$(build/program)" 42
