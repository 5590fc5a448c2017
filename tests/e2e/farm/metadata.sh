# shellcheck shell=bash
# Calls say what they are for, and an action leaves only a file that all can read.
# UNSUPPORTED: sanitize
# shellcheck source=tests/e2e/farm/support/farm.sh
source "$HERE/support/farm.sh"
start_farm
export LTOD_JOBS=0
start_proxy

# distinct FIELD: the values that the calls about jobs have had.
distinct() {
  jq -rs "map(select(.target_id) | .$1) | unique | join(\" \")" requests
}

export LTOD_DIR=$PWD/second
with_fault takes_results
LTOD_REMOTE_BUILD_ID="nightly 7" expect_quiet_link
eventually has_stored 1
expect tool "$(jq -r .tool_details.tool_name requests | sort -u)" ltod
expect build "$(distinct correlated_invocations_id)" "nightly 7"
expect mnemonic "$(distinct action_mnemonic)" LtoBackend
expect_match targets "$(distinct target_id)" "main.c .*sum.c .*twice.c$"
expect_match actions "$(distinct action_id)" '^( ?[0-9a-f]{64}){3}$'
first=$(distinct tool_invocation_id)
expect_match link "$first" '^[0-9a-f-]{36}$'
expect "calls that name SHA-256" \
  "$(jq -r 'select(.digest_function == 1).method' requests | sort -u | xargs)" \
  "BatchUpdateBlobs Execute FindMissingBlobs GetActionResult UpdateActionResult"

with_fault none
expect_quiet_link
[[ $(distinct tool_invocation_id) != "$first" ]] || fail "two links have one id"
expect "build of a link on its own" \
  "$(distinct correlated_invocations_id)" "$(distinct tool_invocation_id)"

cat >before-action <<SCRIPT
umask 077
find . | sort >'$PWD/inputs'
"\$@"
find . | sort | comm -13 '$PWD/inputs' - | xargs stat -c '%n %a' >'$PWD/made'
exit
SCRIPT
new_program
expect_quiet_link
expect "what an action makes" "$(<made)" "./output 644"
