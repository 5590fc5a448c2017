# shellcheck shell=bash
# What the tests of profiles share.

objects=(main.o part{0,1,2,3}.o)

# generate SEED: writes a program, profile.txt and symbols.txt.
generate() {
  python3 "$HERE/support/generate.py" "$1"
}

# Compiles so that all of a sample profile's work is left to the link.
compile_for_samples() {
  clang -O2 -gline-tables-only -fprofile-sample-use=profile.txt -c -emit-llvm \
    -Xclang -disable-llvm-passes "${objects[@]/%.o/.c}"
  for object in "${objects[@]}"; do
    opt -passes=sroa --thinlto-bc "${object%.o}.bc" -o "$object"
  done
}

# code_of OBJECT...: prints the code of each function, with its section.
code_of() {
  llvm-objdump -dr --no-show-raw-insn "$@" | grep -v 'file format'
}

# same_code_as_lld ARGUMENT...: links `objects` both ways and compares the
# objects that LTO made. It leaves their code in the file `code`.
same_code_as_lld() {
  rm -rf lld ltod
  mkdir lld ltod
  lld_link "${objects[@]}" "$@" -o lld/program -Wl,--lto-obj-path=lld/o
  ltod_link "${objects[@]}" "$@" -o ltod/program -Wl,--lto-obj-path=ltod/o
  code_of ltod/o* >code
  grep -q '<main>:' code
  code_of lld/o* | diff - code >difference ||
    fail "the code differs from lld's with $*: $(head -20 difference)"
}

# report FILTER: prints part of the last link's report.
report() {
  ltod report --json | jq -r "$1"
}
