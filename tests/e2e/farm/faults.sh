# shellcheck shell=bash
# Whatever the farm does, the link has the bytes of a local one.
# UNSUPPORTED: sanitize
# shellcheck source=tests/e2e/farm/support/farm.sh
source "$HERE/support/farm.sh"
start_farm
export LTOD_JOBS=0
start_proxy

# A retry gets past these, so there is nothing to warn of.
with_fault evicted
expect_quiet_link
expect "executions with an evicted input" "$(calls Execute)" 2
with_fault lost_output
expect_quiet_link
expect "executions with an evicted output" "$(calls Execute)" 2
with_fault cut_stream
expect_quiet_link
expect "resumed streams" "$(calls Execute) $(calls WaitExecution)" "1 1"

# After three tries, the job comes home.
with_fault wrong_digest
expect_one_warning "does not match its digest"
expect tries "$(calls Execute)" 3
with_fault failed_action
expect_one_warning "exited with 7: out of cheese$"
expect tries "$(calls Execute)" 3
with_fault garbage
expect_one_warning "malformed Operation"
with_fault silence
LTOD_REMOTE_TIMEOUT=200ms expect_one_warning "silent"

# The server dies with an action in flight, and then stays away.
with_fault none
echo "kill -KILL $farm_pid" >before-action
expect_one_warning "the farm failed"
rm before-action
export LTOD_REMOTE=grpc://127.0.0.1:$farm_port
new_program
expect_one_warning "the farm failed.*Connection refused"
new_program
expect_failure "the farm failed" ltod_link main.o twice.o sum.o -o program
LTOD_REMOTE=http://127.0.0.1:$farm_port expect_one_warning 'form grpc\[s\]://'
