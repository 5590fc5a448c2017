# shellcheck shell=bash
# Links that the daemon does not do go to lld's own LTO.
# shellcheck source=tests/e2e/link/support/common.sh
source "$HERE/support/common.sh"

c_file native.c 'main() { return 4; }' -fno-lto
like_lld native.o
[[ ! -e $LTOD_DIR/v1 ]] || fail "a link without bitcode used the cache"

# Options that show LLVM at work need no warning, and no leave to fall back.
make_sources
for option in --save-temps=resolution --lto-emit-asm --thinlto-single-module=pick \
  --thinlto-index-only=out/list --lto-debug-pass-manager -mllvm=-print-after=sccp; do
  like_lld main.o pick.o -Wl,--threads=1 "-Wl,$option"
done

# falls_back REASON ARGUMENT...: the link has lld's bytes and one warning.
falls_back() {
  LTOD_FALLBACK=0 expect_failure "$1.*fallback is off" ltod_link "${@:2}"
  LTOD_FALLBACK=1 ltod_link "${@:2}" -o got 2>log
  lld_link "${@:2}" -o stock
  cmp stock got
  expect_match "${*:2}" "$(<log)" "^ld.ltod: warning: [^"$'\n'"]*$1[^"$'\n'"]*$"
}

falls_back "bad LLVM option.*-polly" main.o pick.o -O3 -Wl,-mllvm,-polly
c_file riscv.c 'twice(x) { return 2 * x; }' --target=riscv64-linux-gnu
falls_back "no code generator for riscv64" --target=riscv64-linux-gnu -nostdlib -shared riscv.o

cat >plugin.c <<'END'
struct info { unsigned version; const char *name, *release; void *callbacks[2]; };
static void add_passes(void *builder) {}
struct info llvmGetPassPluginInfo(void) { return (struct info){2, "p", "1", {add_passes}}; }
END
clang -shared -fPIC plugin.c -o plugin.so
falls_back "cannot load pass plugins" main.o pick.o -Wl,--load-pass-plugin=./plugin.so
falls_back "cannot load pass plugins" main.o pick.o \
  -Wl,--load-pass-plugin=./plugin.so,-mllvm,-load=./plugin.so
falls_back "cannot load pass plugins" main.o pick.o -Wl,-mllvm,-load=./plugin.so
LTOD_FALLBACK=1 expect_failure "has no -plugin-opt=merge-functions" ltod_link \
  main.o pick.o -Wl,--load-pass-plugin=./plugin.so,-plugin-opt=merge-functions

# The producer's name is in six-bit characters: this makes "LLVM22" "LLVM32".
python3 - <<'PYTHON'
bits = int.from_bytes(data := open("main.o", "rb").read(), "little")
name = sum(code << 6 * i for i, code in enumerate([37, 37, 47, 38, 54, 54]))
at = next(i for i in range(400) if bits >> i & (1 << 36) - 1 == name)
open("newer.o", "wb").write((bits + (1 << at + 24)).to_bytes(len(data), "little"))
PYTHON
falls_back "newer.o comes from LLVM32" newer.o pick.o

# Bazel's thin_lto feature leaves the daemon nothing to do.
mkdir bazel-out
ltod_link main.o pick.o -Wl,-plugin-opt,thinlto-index-only=bazel-out/app.params 2>log
expect_match "an indexing link of Bazel's" "$(<log)" 'warning: with --features=thin_lto'
