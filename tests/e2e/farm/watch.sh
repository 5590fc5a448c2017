# shellcheck shell=bash
# `ltod top`, slow_after and time_limit cover the jobs that a farm has started.
# UNSUPPORTED: sanitize
# shellcheck source=tests/e2e/farm/support/farm.sh
source "$HERE/support/farm.sh"
start_farm
start_proxy
export LTOD_JOBS=0
inject endless

# top_shows RUNNING QUEUED
top_shows() {
  ltod top --json | jq -e --argjson want "[$1, $2]" '
    [.links[0] | .running, .queued] == $want and
    [.jobs, .queue | map(select(.remote)) | length] == $want' >/dev/null
}

# Time in the farm's queue does not count.
new_program
LTOD_TIME_LIMIT=3s ltod_link main.o twice.o sum.o -o queued 2>/dev/null &
eventually top_shows 0 1
eventually grep -qx Execute calls
expect_match top "$(ltod top)" "queued .* farm +[^ ]*main.c, for queued"

new_program
LTOD_TIME_LIMIT=3s expect_failure \
  "main.c: over the time limit of .*, on the farm.*ltod replay" \
  ltod_link main.o twice.o sum.o -o limited
top_shows 0 1
ltod stop
wait $! || true

# The real farm's action waits until the test has seen it.
echo "for _ in {1..1200}; do [[ -e '$PWD/seen' ]] || sleep 0.05; done" >before-action
LTOD_SLOW_AFTER=50ms LTOD_REMOTE=grpc://127.0.0.1:$farm_port \
  ltod_link main.o twice.o sum.o -o slow &>slow.log &
eventually grep -q "main.c is slow: after .* it is on the farm" slow.log
top_shows 1 0
expect_match top "$(ltod top)" " farm +[^ ]*main.c, for slow"
touch seen
wait $!
