# shellcheck shell=bash
# A link whose daemon stops answering finishes without it: with lld's own LTO, or
# with a private daemon.
# UNSUPPORTED: sanitize
# shellcheck source=tests/e2e/support/program.sh
source "$SOURCE/tests/e2e/support/program.sh"

make_program
clang -shared -fPIC "$HERE/Inputs/impatience.c" -o impatience.so
for way in "auto:own LTO" "bfd:private daemon"; do
  hold_core
  pid=$(daemon_pid)
  LD_PRELOAD=$PWD/impatience.so LTOD_LINKER=${way%:*} LTOD_FALLBACK=1 \
    link_program app 2>errors &
  eventually status_is queued_jobs 1
  kill -STOP "$pid"
  wait $! && status=0 || status=$?
  free_core
  kill -KILL "$pid"
  expect "status of the link" "$status" 0
  expect_match "warning" "$(<errors)" "gone silent.*${way#*:}"
  eventually is_gone "$pid"
done
