# shellcheck shell=bash
# A system call fails, or kills its caller, in ld.ltod and in the linker. The link
# is right or fails with a message, and the daemon and its store are unharmed.
# UNSUPPORTED: sanitize
# shellcheck source=tests/e2e/faults/support/injection.sh
source "$HERE/support/injection.sh"

pid=$(daemon_pid)
only=()
try() {
  ltod cache clear >/dev/null
  link_or_fail "$1" '[Ee]rror' "${@:2}" "${only[@]}"
  eventually status_is links 0
  expect_sound_store "$1"
  expect "daemon after $1" "$(daemon_pid)" "$pid"
}

for_each_call 3 sendto,poll:signal=KILL sendto:error=ENOBUFS rename:error=EIO

# Only the link's own files: a linker that cannot open a shared library takes
# the static one.
only=(-P main.o -P seven.o -P nop.s -P "$LTOD_DIR/v1")
for_each_call 2 openat:error=EMFILE
