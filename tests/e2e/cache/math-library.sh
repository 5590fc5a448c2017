# shellcheck shell=bash
# LLVM folds constants with the system's libm, so nothing is reused once that has
# been upgraded, even under a running daemon.

mkdir system
cp "$(clang -print-file-name=libm.so.6)" system/
export LD_LIBRARY_PATH=$PWD/system

echo 'int main(void) { return 0; }' >main.c
thin_cc main.c

# expect_compiled COUNT: links, and checks how many functions that compiled.
expect_compiled() {
  ltod stats --zero >/dev/null
  ltod_link main.o -o program
  expect "compiled functions" "$(counter code_compiled)" "$1"
}

expect_compiled 1
expect_compiled 0

perl -0777 -pi -e 's/(\x14\0\0\0\x03\0\0\0GNU\0)..../$1next/s' system/libm.so.6
expect_compiled 1
expect_compiled 0
