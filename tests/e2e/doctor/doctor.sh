# shellcheck shell=bash
# `ltod doctor` finds each fault of a toolchain or of bitcode, and no other.

# troubles ARGUMENT...: prints the checks that are not ok, but for disk space.
troubles() {
  { ltod doctor --json "$@" || true; } |
    jq -r '[.checks[] | select(.status != "ok" and .check != "cache").check] | join(" ")'
}

unset CC
mkdir good bad
echo 'int main(void) { return 0; }' >main.c
thin_cc main.c -o good/main.o
clang -c main.c -o good/native.o
llvm-ar rc good/lib.a good/main.o
llvm-ar rcT good/thin.a good/main.o
lld_link good/main.o -Wl,--thinlto-index-only
expect 'a sound build' "$(troubles good)" ''
expect_match 'the count' "$(ltod doctor good)" '3 modules from LLVM22'
test ! -e "$LTOD_DIR/v1"

thin_cc "$PWD/main.c" -o bad/absolute.o
llvm-ar rc bad/lib.a bad/absolute.o
clang -flto -c main.c -o bad/full.o
clang -emit-llvm -c main.c -o bad/plain.bc
head -c 200 good/main.o >bad/short.o
expect 'a bad build' "$(troubles bad missing.o)" \
  'unreadable damaged full-lto no-summary absolute-source'
expect_match 'the advice' "$(ltod doctor bad/lib.a)" \
  "bad/lib.a\(absolute.o\) \($PWD/main.c\).*relative paths"
expect_failure 'short.o: truncated' ltod doctor bad
head -c 900 good/lib.a >short.a
expect_failure 'short.a: truncated' ltod doctor short.a
expect 'no bitcode' "$(troubles good/native.o)" bitcode

expect 'another compiler' "$(CC=true troubles)" compiler
CC=no-such-cc expect_failure 'no-such-cc cannot be run' ltod doctor
mkdir other
ln -s /bin/true other/ld.ltod
expect 'another ld.ltod' "$(PATH=$PWD/other:$PATH troubles)" path
expect_match 'a bad cache' "$(ltod doctor --dir=main.c/cache)" 'warning +cache'

mkdir versioned
ln -s "$(command -v clang)" versioned/clang-22
expect_match 'only clang-22' "$(PATH=$BUILD/bin:$PWD/versioned ltod doctor)" 'clang-22 is clang 22'
