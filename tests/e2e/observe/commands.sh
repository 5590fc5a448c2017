# shellcheck shell=bash
# The commands that need no link, and their answers to misuse.
# shellcheck source=tests/e2e/observe/support/observe.sh
source "$HERE/support/observe.sh"

expect_match version "$(ltod --version)" '^ltod [0-9.]+ \(LLVM 22'
for command in $(ltod --help | awk '/^  [a-z]/ { print $1 }'); do
  expect_match "help of $command" "$(ltod "$command" --help)" "ltod $command"
done
expect_failure "no command 'statistics'" ltod statistics
expect_failure "Unknown option --jsno" ltod stats --jsno
expect_failure "unexpected argument 'now'" ltod stop now
expect_failure "expected verify, prune or clear" ltod cache
expect_failure "cannot write the output" sh -c 'ltod config >/dev/full'

# No query starts a daemon or makes a cache.
export LTOD_DIR=$PWD/absent
expect_match status "$(ltod status)" "No daemon is running"
expect "status in JSON" "$(ltod status --json | jq -c '[.running, .pid]')" '[false,null]'
expect links "$(counter links)" 0
expect "jobs in top" "$(ltod top --json | jq -c .jobs)" '[]'
expect history "$(ltod history --json)" '[]'
expect "entries cleared" "$(ltod cache clear --json | jq .removed_entries)" 0
expect_failure "no link has been recorded" ltod explain
expect_failure "no link has been recorded" ltod report
ltod stop
[[ ! -e absent ]] || fail "a query made the cache"

# A flag beats the environment, which beats the file.
printf 'jobs = 3\ncores = 3\nmemory = 3G\nserver_token = sesame\n' >config
origins=$(LTOD_CONFIG=config LTOD_CORES=4 LTOD_MEMORY=4G ltod config --memory=5G --json |
  jq -r '[.jobs, .cores, .memory, .verify | "\(.value) \(.origin)"] | join(", ")')
expect origins "$origins" "3 $PWD/config, 4 LTOD_CORES, 5G --memory, 0 default"
shown=$(LTOD_CONFIG=config ltod config; LTOD_CONFIG=config ltod config --json)
[[ $shown == *'(hidden)'* && $shown != *sesame* ]] || fail "a secret is shown"
expect_failure "LTOD_JOBS: jobs is 'many'" env LTOD_JOBS=many ltod config
