# shellcheck shell=bash
# Messages and exit statuses are lld's.
# shellcheck source=tests/e2e/link/support/common.sh
source "$HERE/support/common.sh"

make_sources -g
fails_like_lld 'undefined symbol: pick.*main\.c:1' main.o
fails_like_lld 'duplicate symbol: pick' main.o pick.o pick.o
fails_like_lld "unknown argument '--no-such-option'" main.o -Wl,--no-such-option
fails_like_lld "unknown plugin option 'sideways'" main.o -Wl,-plugin-opt=sideways
fails_like_lld 'invalid optimization level' main.o pick.o -Wl,-plugin-opt=O7
expect_failure 'ld.lld: error: -mllvm: .*Unknown' ltod_link main.o -Wl,-mllvm,-sideways
fails_like_lld 'absent.prof' main.o pick.o -Wl,--lto-sample-profile=absent.prof,--threads=1
head -c 200 main.o >cut.o
fails_like_lld 'cut.o' cut.o pick.o

c_file assembly.c 'main() { __asm__("sideways"); }'
fails_like_lld 'assembly.o <inline asm>' assembly.o
echo 'int puts(const char *); int main(void) { char big[999]; return puts(big); }' >frame.c
thin_cc frame.c -Wframe-larger-than=500
links_like_lld frame.o
expect_match "a warning" "$(<out/stderr)" 'warning: .*stack frame size'
fails_like_lld 'error: .*stack frame size' frame.o -Wl,--fatal-warnings
links_like_lld frame.o -Wl,--no-warnings
links_like_lld main.o pick.o -Wl,--threads=1 -Rpass=inline
expect_match "a remark" "$(<out/stdout)" "'pick' inlined into 'main'"

expect "--version" "$(ld.ltod --version | head -n 1)" "$(ld.lld --version)"
expect "-v" "$(ld.ltod -v)" "$(ld.lld -v)"
