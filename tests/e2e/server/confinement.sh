# shellcheck shell=bash
# Names in a link mean the client's files, and the server runs nothing for it.
# shellcheck source=tests/e2e/server/support/server.sh
source "$HERE/support/server.sh"
start_server 127.0.0.1
new_program

# The server and the client have different files at this path.
echo "the server's text" >server-home/data.bin
echo "the client's text" >data.bin
cat >data.c <<'C'
__asm__(".section .rodata\n.incbin \"/proc/self/cwd/data.bin\"\n.text");
C
thin_cc data.c
expect_quiet_link data.o
grep -q "the client's text" program

ltod_link main.o twice.o sum.o -Wl,-plugin-opt=opt-remarks-filename=remarks
compgen -G 'remarks*' >/dev/null || fail "the client got no remarks"
expect "files of the server" "$(ls server-home)" data.bin

workers=$(pgrep -P "$server_pid" -x ltod-worker)
for worker in $workers; do
  expect_match "worker $worker" "$(</proc/"$worker"/status)" $'\nSeccomp:\t2'
done

# Each of these would leave ./ran behind.
printf '#!/bin/sh\ntouch %q\n' "$PWD/ran" >program.sh
chmod +x program.sh
clang -shared -fPIC -xc - -o plugin.so <<C
#include <fcntl.h>
__attribute__((constructor)) static void run(void) { creat("$PWD/ran", 0600); }
C
# ld.ltod would leave a link with a pass plugin to the client's own lld.
try() {
  LTOD_LINKER=bfd ltod_link main.o twice.o sum.o -Wl,-plugin-opt="$1" 2>/dev/null || true
}
for option in -exec-on-ir-change="$PWD/program.sh" -load="$PWD/plugin.so" \
  -load-pass-plugin="$PWD/plugin.so"; do
  try "$option"
  [[ ! -e ran ]] || fail "$option ran code"
done

# The control: a local daemon's workers are not confined.
LTOD_SERVER='' try -exec-on-ir-change="$PWD/program.sh"
[[ -e ran ]] || fail "the option runs no code even without a sandbox"

# A client's farm is not the server's: nothing listens at this address.
new_program
LTOD_REMOTE=grpc://127.0.0.1:1 expect_quiet_link
