# shellcheck shell=bash
# The recipe for CMake.
# shellcheck source=tests/e2e/toolchains/support/common.sh
. "$HERE/support/common.sh"

CC=clang LDFLAGS=-fuse-ld=ltod cmake -S . -B build -G Ninja \
  -DCMAKE_BUILD_TYPE=Release -DCMAKE_INTERPROCEDURAL_OPTIMIZATION=ON
cmake --build build
check build/program
