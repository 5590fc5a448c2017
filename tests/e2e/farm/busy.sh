# shellcheck shell=bash
# A farm that is busy, or that fails one action, is not a farm that is down.
# UNSUPPORTED: sanitize
# shellcheck source=tests/e2e/farm/support/farm.sh
source "$HERE/support/farm.sh"
start_farm
export LTOD_JOBS=0
start_proxy

# Eight pings take longer than the timeout.
with_fault long_queue
LTOD_REMOTE_TIMEOUT=3s expect_quiet_link
expect "executions in a long queue" "$(calls Execute)" 1
with_fault dies_with_queue
LTOD_REMOTE_TIMEOUT=1s expect_one_warning "silent for longer than remote_timeout"

with_fault puts_off
expect_quiet_link
expect "tries, and early ones" "$(calls Execute) $(calls early)" "5 0"
with_fault puts_off_for_long
expect_one_warning "come back later"
expect "tries before an hour is up" "$(calls Execute)" 1

with_fault cancelled_once
expect_quiet_link
expect "tries of a cancelled action" "$(calls Execute)" 2

# after_trouble FAULT WARNING: main.c meets the fault, while the
# farm has yet to answer for the other two modules.
after_trouble() {
  export LTOD_DIR=$PWD/$1
  rm -f go-on messages
  with_fault "$1"
  (eventually grep -qs warning messages && touch go-on) &
  expect_one_warning "$2"
  wait $!
  expect "hits after $1" "$(counter farm.cache_hits)" 2
}

after_trouble first_times_out "status 4: deadline exceeded"
expect "tries of an action that timed out" "$(calls Execute)" 1
after_trouble first_finds_no_room "all executors are busy"
after_trouble first_is_forbidden "reads only"
