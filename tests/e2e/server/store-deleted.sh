# shellcheck shell=bash
# A server whose store is deleted says so and fails, so that it is restarted.
# shellcheck source=tests/e2e/server/support/server.sh
source "$HERE/support/server.sh"
start_server 127.0.0.1

rm -r server-cache/v1
wait "$server_pid" && status=0 || status=$?
expect "status" "$status" 1
expect_match "log" "$(<server.log)" 'the socket in .*/server-cache was deleted'
