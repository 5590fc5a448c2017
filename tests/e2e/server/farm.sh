# shellcheck shell=bash
# A server uses its own farm, but not for options that can start programs.
# UNSUPPORTED: sanitize
# shellcheck source=tests/e2e/server/support/server.sh
source "$HERE/support/server.sh"
# shellcheck source=tests/e2e/farm/support/farm.sh
source "$SOURCE/tests/e2e/farm/support/farm.sh"
start_farm
LTOD_JOBS=0 start_server 127.0.0.1
unset LTOD_REMOTE

new_program
expect_quiet_link
expect "actions for a client" "$(executions)" 3
expect_quiet_link -Wl,-plugin-opt=-inline-threshold=100
expect "actions with an LLVM option" "$(executions)" 3
expect_quiet_link '-Wl,-plugin-opt=newpm-passes=function(instcombine)'
expect "actions with a pipeline" "$(executions)" 3
