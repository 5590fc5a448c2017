# shellcheck shell=bash
# ltod is right in the links that lld refuses or gets wrong.
# shellcheck source=tests/e2e/link/support/common.sh
source "$HERE/support/common.sh"

make_sources
echo '{ global: pick; absent; local: *; };' >exports
expect_failure "symbol not defined" lld_link -shared pick.o -Wl,--version-script=exports
ltod_link -shared pick.o -Wl,--version-script=exports -o got
lld_link -shared pick.o -Wl,--version-script=exports,--undefined-version -o stock
cmp stock got
fails_like_lld "symbol not defined" -shared pick.o \
  -Wl,--version-script=exports,--no-undefined-version

# Only these symbols refer to the section.
c_file table.c '__attribute__((section("table"))) entry = 7;
  extern __start_table[], __stop_table[];
  main() { return __stop_table - __start_table + *__start_table; }'
expect_failure "undefined symbol: __st" lld_link table.o -Wl,--gc-sections
exits 8 table.o -Wl,--gc-sections
fails_like_lld "undefined symbol: __st" table.o -Wl,--gc-sections,-z,start-stop-gc

# -flto is enough for the bitcode of fat objects.
make_sources -ffat-lto-objects
links_like_lld main.o pick.o -ffat-lto-objects
exits 5 main.o pick.o
expect "calls that LTO left" "$(calls_from_main pick)" 0
links_without_lto() { exits 5 main.o pick.o "$1" && expect "$1" "$(calls_from_main pick)" 1; }
links_without_lto -Wl,--no-fat-lto-objects
links_without_lto -fno-lto

# Options of LLVMgold's, and of the other linkers.
make_sources
exits 5 main.o pick.o -Wl,-plugin-opt,CGO0,-plugin-opt=cache-dir=unused
lld_link main.o pick.o -Wl,--lto-CGO0 -o stock
cmp stock app
exits 5 main.o pick.o -Wl,-mllvm,-import-instr-limit,-mllvm,0
expect "calls without importing" "$(calls_from_main pick)" 1
expect_failure "has no -plugin-opt=merge-functions" \
  ltod_link main.o pick.o -Wl,-plugin-opt=merge-functions,--save-temps
exits 5 main.o pick.o -Wl,--reduce-memory-overheads,--no-ld-generated-unwind-info 2>log
expect_match "an option of GNU ld's" "$(<log)" "lld has no option --.*LTOD_LINKER=bfd"

# Only code generation calls memcpy, so lld removes its wrapper.
c_file wrapper.c 'copies; void *__real_memcpy();
  void *__wrap_memcpy(char *a, char *b, long n) { copies++; return __real_memcpy(a, b, n); }'
c_file copy.c 'extern volatile copies; char to[9];
  main(n, v) char **v; { __builtin_memcpy(to, *v, n); puts(to); return 10 + copies; }'
expect_failure "undefined symbol: __wrap_memcpy" lld_link copy.o wrapper.o -Wl,--wrap=memcpy
exits 11 copy.o wrapper.o -Wl,--wrap=memcpy
links_like_lld main.o pick.o wrapper.o -Wl,--wrap=memcpy

# An empty function has the address of the one that catches.
cat >catch.cc <<'END'
void fail();
extern "C" {
void empty() { __builtin_unreachable(); }
int main() { try { fail(); } catch (int n) { return n; } }
}
END
echo '__attribute__((noinline)) void fail() { throw 6; }' >fail.cc
thin_cc -w catch.cc fail.cc
exits 6 catch.o fail.o -lstdc++ -Wl,-u,empty
expect "addresses" "$(llvm-nm app | awk '/ (empty|main)$/ { print $1 }' | sort -u | wc -l)" 1
