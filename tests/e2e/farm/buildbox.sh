# shellcheck shell=bash
# A second real server: BuildBox, which has a queue and lets clients store results.
# UNSUPPORTED: sanitize
# shellcheck source=tests/e2e/farm/support/farm.sh
source "$HERE/support/farm.sh"
buildbox=$(install_server buildbox)

# The runner notes each action, and waits while ./hold exists. The server starts
# it with SIGTERM blocked.
cat >runner <<SCRIPT
#!/usr/bin/env -S --default-signal=TERM bash
for argument; do
  [[ \$argument == --action=* ]] || continue
  protoc-c --decode_raw <"\${argument#*=}" >'$PWD/action'
  echo \$\$ >>'$PWD/executions'
  while [[ -e '$PWD/hold' && -e /proc/\$PPID ]]; do sleep 0.02; done
done
exec '$buildbox/buildbox-run-hosttools' "\$@"
SCRIPT
chmod +x runner
: >executions

port=$(python3 -c 'import socket; print(socket.create_server(("127.0.0.1", 0)).getsockname()[1])')
in_background "$buildbox/buildbox-casd" --bind "127.0.0.1:$port" --jobs 1 \
  --reserved 0 --log-level info --buildbox-run "$PWD/runner" "$PWD/farm" >farm.log 2>&1
eventually grep -q "Server listening" farm.log
export LTOD_REMOTE=grpc://127.0.0.1:$port LTOD_JOBS=0

new_program
LTOD_REMOTE_BUILD_ID=nightly-7 expect_quiet_link
expect "jobs that the farm ran" "$(counter farm.executed) $(executions)" "3 3"
expect_match "the action's timeout" "$(xargs <action)" "6 \{ 1: 900 \}"
grep -q 'Execute request.*tool_name="ltod".*correlated_invocations_id="nightly-7"' farm.log
lld_link main.o twice.o sum.o -o stock
cmp program stock

# What one machine compiles, another finds.
new_program
LTOD_REMOTE_MODE=cache LTOD_JOBS='' expect_quiet_link
LTOD_DIR=$PWD/second expect_quiet_link
expect "hits of another machine" "$(LTOD_DIR=$PWD/second counter farm.cache_hits)" 3
expect "actions for results that were stored" "$(executions)" 3

has_started() {
  (($(executions) == 4))
}

has_ended() {
  ! kill -0 "$1" 2>/dev/null
}

# The server stops an action that the link has given up.
touch hold
new_program
ltod_link main.o twice.o sum.o -o program 2>/dev/null &
eventually has_started
ltod stop
eventually has_ended "$(tail -n 1 executions)"
rm hold
wait $! || true
