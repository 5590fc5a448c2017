# shellcheck shell=bash
# On a server with one core, a small link overtakes another client's large one.
# shellcheck source=tests/e2e/server/support/server.sh
source "$HERE/support/server.sh"
start_server 127.0.0.1 env LTOD_CORES=1
new_program

# Each of these is quick to compile to bitcode, and slow to assemble.
for i in {1..16}; do
  echo "void f$i(void) { __asm__(\".rept 60000; nop; .endr\"); }" >"large$i.c"
done
thin_cc large*.c
LTOD_SERVER_TOKEN=another-token-of-some-length in_background \
  clang -O2 -flto=thin -fuse-ld=ltod -shared large*.o -o large.so 2>/dev/null

has_queue() { (($(on_server ltod status --json | jq .queued_jobs) >= $1)); }
eventually has_queue 12
ltod_link main.o twice.o sum.o -o program
has_queue 1 || fail "the small link waited for the large one"
