# shellcheck shell=bash
# The farm is told to stop an action that no link waits for.
# UNSUPPORTED: sanitize
# shellcheck source=tests/e2e/farm/support/farm.sh
source "$HERE/support/farm.sh"
start_farm
export LTOD_JOBS=0
start_proxy

# The proxy keeps its first action in the queue, and starts the rest.
with_fault endless
LTOD_REMOTE_TIMEOUT=2s LTOD_REMOTE_ACTION_TIMEOUT=100ms \
  expect_one_warning "Execute was silent for longer than remote_action_timeout"
expect "cancellations of a lost action" "$(calls cancelled:operations/pending)" 1

with_fault endless
LTOD_TIME_LIMIT=100ms expect_failure "over the time limit" \
  ltod_link main.o twice.o sum.o -o program
eventually has_called cancelled:operations/pending 1

runs_on_farm() {
  ltod top --json | jq -e 'any(.jobs[]; .remote)' >/dev/null
}

with_fault endless
ltod_link main.o twice.o sum.o -o program 2>/dev/null &
eventually runs_on_farm
inject endless
kill -KILL "$(daemon_pid)"
eventually has_called cancelled:operations/pending 1
# The link may have started another daemon.
ltod stop
wait $! || true
