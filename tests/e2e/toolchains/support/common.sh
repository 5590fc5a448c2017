# shellcheck shell=bash
# Every test here builds a program that prints triple(14), with `triple` in a
# module of its own.

cp "$HERE"/Inputs/project/* .

# check PROGRAM [RUNNER...]: it is right, and ltod has inlined across modules.
check() {
  expect "$1" "$("${@:2}" "$1")" 42
  ! llvm-objdump -d "$1" | grep -E '(call|jmp|bl|b)q?\s.*<triple>' ||
    fail "$1 calls triple"
  (($(counter compiled) >= 2)) || fail 'ltod compiled nothing'
}

# build_with_both FILE...: calls `build lld` and `build ltod`, each with no
# ./build, and compares the files.
build_with_both() {
  build lld
  mv build by-lld
  build ltod
  for file; do
    cmp "by-lld/$file" "build/$file"
  done
}
