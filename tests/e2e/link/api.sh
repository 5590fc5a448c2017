# shellcheck shell=bash
# A program can compile bitcode through libltod and its header.
# UNSUPPORTED: sanitize
# shellcheck source=tests/e2e/link/support/common.sh
source "$HERE/support/common.sh"

clang -I"$SOURCE/include" "$HERE/Inputs/tiny_linker.c" -o tiny-linker \
  -L"$BUILD/lib" -lltod -Wl,-rpath,"$BUILD/lib"
c_file pick.c 'pick() { return 5; }'
./tiny-linker pick.o native.o
expect symbols "$(llvm-nm -j native.o)" pick
expect_failure "error: pick.c: not a bitcode file" ./tiny-linker pick.c native.o
