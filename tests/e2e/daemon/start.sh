# shellcheck shell=bash
# `ltod start` leaves a daemon that stays, and whose settings are the defaults
# of its links.
# shellcheck source=tests/e2e/support/program.sh
source "$SOURCE/tests/e2e/support/program.sh"

make_program
link_program app
first=$(daemon_pid)
LTOD_IDLE_TIMEOUT=1ms ltod start --cores=3 --time-limit=1ms | cat
pid=$(daemon_pid)
eventually is_gone "$first"
expect "cores" "$(ltod status --json | jq .cores)" 3
ltod start
expect "daemon after a second start" "$(daemon_pid)" "$pid"

make_endless
expect_failure 'over the time limit' ltod_link endless.o -o endless
has_outlived_a_timeout() {
  ltod status --json | jq -e '.uptime_ms > 2500' >/dev/null
}
eventually has_outlived_a_timeout

ltod stop
ltod start --idle-timeout=1ms
eventually status_is pid null
expect_failure '^ltod: cannot open the cache /proc/none' ltod start --dir=/proc/none
