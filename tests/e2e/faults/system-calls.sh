# shellcheck shell=bash
# A system call fails, or kills its caller, in the daemon and in each worker. The
# link is right, through lld's own LTO if need be, or it fails with a
# message. The store stays valid, and no process is left.
# UNSUPPORTED: sanitize
# shellcheck source=tests/e2e/faults/support/injection.sh
source "$HERE/support/injection.sh"

answers_or_ended() {
  daemon_pid &>/dev/null || is_gone "$1"
}

# The fault may hit the request to stop. strace ends with the last process that
# it follows.
stops() {
  timeout 60 ltod stop &>/dev/null || true
  is_gone "$1"
}

try() {
  ltod stop
  rm -rf "$LTOD_DIR"
  "${@:2}" "$BUILD/lib/ltod/ltod-daemon" 2>/dev/null &
  local tracer=$!
  eventually answers_or_ended $tracer
  LTOD_FALLBACK=1 link_or_fail "$1" 'error: .*(worker|cannot|Too many open files|No space left)'
  eventually stops $tracer
  expect_sound_store "$1"
}

# io_write_all tries sendto first, on files too. Failing that spares the pipes
# inside libuv, which cannot be full.
for_each_call 11 sendto,pwrite64,pwritev2:error=ENOSPC write,sendto:signal=KILL \
  rename,renameat:error=EIO rename,renameat:signal=KILL \
  openat,accept4,socketpair,memfd_create:error=EMFILE
