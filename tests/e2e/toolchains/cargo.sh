# shellcheck shell=bash
# The recipe for Cargo, with C inlined into Rust and Rust into C.
# shellcheck source=tests/e2e/toolchains/support/common.sh
. "$HERE/support/common.sh"

cp -r "$HERE"/Inputs/crate/. .
thin_cc main.c triple.c
llvm-ar rc libtriple.a triple.o
# Cargo hashes its flags into symbol names, so lld takes ltod's name here.
mkdir lld
printf '#!/bin/sh\nexec ld.lld "$@"\n' >lld/ld.ltod
chmod +x lld/ld.ltod
build() {
  PATH=$PWD/$1:$PATH cargo build --release --offline --target-dir build
}
build_with_both release/program
check build/release/program

echo '#![no_std] #[no_mangle] pub extern "C" fn triple(n: i32) -> i32 { n * 3 }' >lib.rs
rustc -O -Clinker-plugin-lto -Cpanic=abort --crate-type=lib --emit=obj lib.rs
for linker in mold gold bfd; do
  LTOD_LINKER=$linker ltod_link main.o lib.o -o from-c
  check ./from-c
done
