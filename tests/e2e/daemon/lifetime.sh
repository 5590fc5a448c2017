# shellcheck shell=bash
# The first link starts a daemon that keeps nothing of its starter, and that
# leaves, with its workers, when idle.
# shellcheck source=tests/e2e/support/program.sh
source "$SOURCE/tests/e2e/support/program.sh"

make_program
expect "process before a link" "$(ltod status --json | jq .pid)" null
[[ ! -e $LTOD_DIR/v1/socket ]] || fail "a query started a daemon"
LTOD_JOBS=1 LTOD_TIME_LIMIT=1000s link_program app 9>held | cat
pid=$(daemon_pid)
expect "directory" "$(readlink "/proc/$pid/cwd")" /
expect "inherited descriptors" "$(find "/proc/$pid/fd" -lname "$PWD/held" | wc -l)" 0
expect "mode of the store" "$(stat -c %a "$LTOD_DIR/v1")" 700
ltod stop
is_gone "$pid" || fail "the daemon outlived ltod stop"

ltod serve --idle-timeout=1s &
wait $!
[[ ! -e $LTOD_DIR/v1/socket ]] || fail "the idle daemon left its socket"
