# shellcheck shell=bash
# A link says that it waits for a stopped worker, and then goes on. It does not
# wait for a stopped daemon.
# shellcheck source=tests/e2e/support/program.sh
source "$SOURCE/tests/e2e/support/program.sh"

make_program
LTOD_CORES=1 link_program first
ltod cache clear
worker=$(worker_pids)
kill -STOP "$worker"
LTOD_SLOW_AFTER=1s link_program app 2>errors
expect_match "message" "$(<errors)" 'is slow: after'
cmp app first

pid=$(daemon_pid)
kill -STOP "$pid"
LTOD_FALLBACK=1 link_program app 2>errors && status=0 || status=$?
kill -CONT "$pid"
expect "status of the link" "$status" 0
expect_match "warning" "$(<errors)" "the daemon is stopped \(kill -CONT $pid"

worker=$(worker_pids)
kill -STOP "$worker"
ltod stop
is_gone "$worker" || fail "the stopped worker outlived its daemon"
