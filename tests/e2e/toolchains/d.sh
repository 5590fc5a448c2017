# shellcheck shell=bash
# D and C in one link, and LDC's cycle of instrumented PGO.
# shellcheck source=tests/e2e/toolchains/support/common.sh
. "$HERE/support/common.sh"

cat >app.d <<'END'
import core.stdc.stdio;
extern (C) int triple(int n);
pragma(inline, false) extern (C) int often(int n) { return n ^ 5; }
pragma(inline, false) extern (C) int never(int n) { return n * n; }
__gshared int sink;
int main(string[] args) {
  foreach (i; 0 .. 100_000)
    sink += args.length > 5 ? never(i) : often(i);
  printf("%d\n", triple(cast(int) args.length + 13));
  return 0;
}
END
thin_cc triple.c

build() {
  ldc2 -O2 -flto=thin --gcc=clang --linker=ltod app.d triple.o -of=program "$@"
  expect "the result with $*" "$(./program)" 42
}

build -fprofile-instr-generate=run.profraw
ldc-profdata merge run.profraw -o run.profdata
build -fprofile-instr-use=run.profdata -L--lto-obj-path=lto
sections=$(llvm-objdump -h lto*)
expect_match 'the hot function' "$sections" '\.text\.hot\.often'
expect_match 'the cold function' "$sections" '\.text\.unlikely\.never'
for linker in mold gold bfd; do
  LTOD_LINKER=$linker build
  check ./program
done
