# shellcheck shell=bash
# Helpers for tests that link tiny programs, with stock lld as the oracle.

# c_file FILE SOURCE [FLAG...]: writes a C file and compiles it to ThinLTO bitcode.
c_file() {
  echo "$2" >"$1"
  thin_cc -std=gnu89 -w -fPIC "$1" "${@:3}"
}

# exits STATUS ARGUMENT...: links ./app, which must exit with STATUS.
exits() {
  local status=0
  rm -f app
  ltod_link -o app "${@:2}"
  ./app || status=$?
  expect "${*:2}" "$status" "$1"
}

# like_lld ARGUMENT...: in a folder `out`, ltod leaves the files that lld leaves.
# It also prints the same, and has the same exit status.
like_lld() {
  local linker
  rm -rf want
  for linker in lld ltod; do
    rm -rf out
    mkdir out
    "${linker}_link" -o out/app "$@" >out/stdout 2>out/stderr ||
      echo "$?" >out/status
    [[ $linker == ltod ]] || mv out want
  done
  diff -r want out || fail "ltod differs from lld: $*"
}

# links_like_lld ARGUMENT...: the same for a link that succeeds through the
# daemon, and again from its cache.
links_like_lld() {
  like_lld "$@"
  [[ ! -e out/status ]] || fail "$*: $(<out/stderr)"
  local hits
  hits=$(counter link_hits)
  rm out/app
  ltod_link -o out/app "$@" &>/dev/null
  cmp want/app out/app
  expect "$*: answers from the cache" "$(($(counter link_hits) - hits))" 1
}

# fails_like_lld REGEX ARGUMENT...: the same for a link that fails.
fails_like_lld() {
  like_lld "${@:2}"
  [[ -e out/status ]] || fail "${*:2} succeeded"
  expect_match "${*:2}" "$(<out/stderr)" "$1"
}

# calls_from_main NAME: prints how many calls to NAME are left in app's main.
calls_from_main() {
  llvm-objdump --disassemble-symbols=main app | grep -c "<$1>" || :
}

# make_sources [FLAG...]: compiles main.o and pick.o, which make a program that
# exits with 5, and spare.o, which nothing calls.
make_sources() {
  c_file main.c 'main(n) { return pick(n) + twin(n) - other(n); }' "$@"
  c_file pick.c 'static n = 4; pick(x) { return x > 9 ? puts("many") : ++n; }
    __attribute__((noinline)) twin(x) { return x * n; }
    __attribute__((noinline)) other(x) { return x * n; }' "$@"
  c_file spare.c '__thread int count; spare() { return ++count; }' "$@"
}
