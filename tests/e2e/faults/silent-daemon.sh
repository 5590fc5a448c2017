# shellcheck shell=bash
# A link whose daemon stops answering, or dies, finishes with a private one.
# UNSUPPORTED: sanitize
# shellcheck source=tests/e2e/support/program.sh
source "$SOURCE/tests/e2e/support/program.sh"

make_program
clang -shared -fPIC "$HERE/Inputs/impatience.c" -o impatience.so
for signal in STOP KILL; do
  hold_core
  pid=$(daemon_pid)
  LD_PRELOAD=$PWD/impatience.so LTOD_FALLBACK=1 link_program app 2>errors &
  eventually status_is queued_jobs 1
  kill -$signal "$pid"
  wait $! && status=0 || status=$?
  [[ $signal == KILL ]] || kill -KILL "$pid"
  expect "status of the link" "$status" 0
  expect_match "warning" "$(<errors)" 'finishing with a private daemon'
  eventually is_gone "$pid"
done
