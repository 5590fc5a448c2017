# shellcheck shell=bash
# A library and a module that imports from it, for the module cache's tests.

# Copies the sources. The library's starts with $1 blank lines and, if there are
# any, has one more string, which renumbers those that are imported.
write_sources() {
  cp "$HERE/Inputs/main.c" .
  head -c "$1" /dev/zero | tr '\0' '\n' >library.c
  cat "$HERE/Inputs/library.c" >>library.c
  (($1 == 0)) || sed -i 's|// EARLY|__attribute__((used)) static char *early = "early";|' library.c
}

# counting COMMAND...: runs a link, and sets `hits` and `skips` to its module
# cache hits and the imports that it skipped.
counting() {
  local before=0 skipped=0
  if ltod status >/dev/null 2>&1; then
    before=$(counter module_hits) skipped=$(counter imports_skipped)
  fi
  "$@"
  hits=$(($(counter module_hits) - before))
  skips=$(($(counter imports_skipped) - skipped))
}

# expect_reuse NAME HITS SKIPS: checks what `counting` found.
expect_reuse() {
  expect "$1: hits and skipped imports" "$hits $skips" "$2 $3"
}

# edit_and_relink FLAG...: links ./program, moves the library's lines past 255,
# and links again, checking each hit against a fresh compile.
edit_and_relink() {
  local lines
  for lines in 0 300; do
    write_sources "$lines"
    thin_cc -Wno-unused-command-line-argument "$@" main.c library.c
    rm -rf program*
    LTOD_VERIFY=1 counting ltod_link -Wno-unused-command-line-argument "$@" \
      main.o library.o -o program
  done
}

# expect_same_as_lld FLAG...: ./program and its .dwo files are those of lld's link.
expect_same_as_lld() {
  rm -rf ours
  mkdir ours
  mv program* ours
  lld_link -Wno-unused-command-line-argument "$@" main.o library.o -o program
  for file in ours/*; do
    diff -r "$file" "${file#ours/}" || fail "$file differs from lld's with $*"
  done
}
