# shellcheck shell=bash
# Helpers for the tests of reused optimization.

# code_of FILE...: prints the instructions, relocations and lines of objects.
code_of() {
  llvm-objdump --disassemble --reloc --line-numbers --no-show-raw-insn "$@" |
    grep -v 'file format'
}

# link_like_lld ARGUMENT...: links `out` with ltod, which must make lld's code.
# Every object is also compiled with nothing reused, and must be the same.
link_like_lld() {
  rm -rf ours theirs
  mkdir ours theirs
  LTOD_VERIFY=1 ltod_link "$@" -o out -Wl,-plugin-opt=obj-path=ours/object
  lld_link "$@" -o theirs/out -Wl,-plugin-opt=obj-path=theirs/object
  diff <(code_of theirs/object*) <(code_of ours/object*)
}

# count_link ARGUMENT...: links `out`, and sets `reused` and `optimized`.
count_link() {
  ltod stats --zero >/dev/null
  ltod_link "$@" -o out
  # shellcheck disable=SC2034 # The tests read them.
  reused=$(counter functions_reused) optimized=$(counter functions_optimized)
}
