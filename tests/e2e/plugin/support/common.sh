# shellcheck shell=bash
# Helpers for tests of the linker plugin.
# shellcheck source=tests/e2e/link/support/common.sh
source "$SOURCE/tests/e2e/link/support/common.sh"

# under LINKERS COMMAND...: runs the command under each linker that is named.
under() {
  local linker
  for linker in $1; do
    LTOD_LINKER=$linker "${@:2}"
  done
}

everywhere() {
  under "mold gold bfd" "$@"
}

# runs_like_llvmgold ARGUMENT...: the program prints what it prints when the same
# linker has LLVMgold, and exports the same symbols.
runs_like_llvmgold() {
  clang -O2 -flto=thin -fuse-ld="$LTOD_LINKER" "$@" -o theirs
  ltod_link "$@" -o ours
  expect "$LTOD_LINKER: $*" "$(./ours && llvm-nm -Dj --defined-only ours | sort)" \
    "$(./theirs && llvm-nm -Dj --defined-only theirs | sort)"
}
