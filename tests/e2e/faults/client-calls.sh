# shellcheck shell=bash
# A system call fails, or kills its caller, in ld.ltod and in the linker. The link
# is right or fails with a message, and the daemon and its store are unharmed.
# UNSUPPORTED: sanitize
# shellcheck source=tests/e2e/faults/support/injection.sh
source "$HERE/support/injection.sh"

pid=$(daemon_pid)
try() {
  ltod cache clear >/dev/null
  link_or_fail "$1" '[Ee]rror' "${@:2}"
  eventually status_is links 0
  expect_sound_store "$1"
  expect "daemon after $1" "$(daemon_pid)" "$pid"
}

for_each_call 3 sendto,poll:signal=KILL sendto:error=ENOBUFS rename:error=EIO
for_each_call 41 openat:error=EMFILE

# ld.ltod must not go on without having seen an input that the linker can read.
expect_failure 'cannot read main\.o: Too many open files' \
  strace -f -qq -o trace -P main.o -e inject=openat:error=EMFILE:when=1 "${link[@]}"
