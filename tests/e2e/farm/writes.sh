# shellcheck shell=bash
# A client that may not write still reads, and trusts no write that is dropped.
# UNSUPPORTED: sanitize
# shellcheck source=tests/e2e/farm/support/farm.sh
source "$HERE/support/farm.sh"
start_farm
start_proxy

inject cache_only
LTOD_DIR=$PWD/writer expect_quiet_link

# Each link has one result to offer, and two to find.
with_fault refuses_writes
LTOD_DIR=$PWD/refused LTOD_REMOTE_MODE=cache expect_quiet_link
expect "hits with writes refused" "$(LTOD_DIR=$PWD/refused counter farm.cache_hits)" 2
expect "refused uploads" "$(calls BatchUpdateBlobs)" 1
new_program
LTOD_DIR=$PWD/refused LTOD_REMOTE_MODE=cache expect_quiet_link
expect "uploads after a refusal" "$(calls BatchUpdateBlobs)" 1

with_fault full_cache
LTOD_DIR=$PWD/full LTOD_REMOTE_MODE=cache expect_one_warning "no room"
expect "hits of a full cache" "$(LTOD_DIR=$PWD/full counter farm.cache_hits)" 2

# After this edit main.o's object can be had without compiling. A link that must
# fill the action cache has the farm compile it all the same.
export LTOD_JOBS=0 LTOD_DIR=$PWD/dropped
with_fault drops_results
expect_quiet_link
for edit in 1 2; do
  { cat "$HERE/Inputs/twice.c"; echo "int other(void) { return $edit; }"; } >twice.c
  thin_cc twice.c
  inject drops_results
  expect_quiet_link
done
expect "executions when results are dropped" "$(calls Execute)" 2
LTOD_DIR=$PWD/reader LTOD_REMOTE_MODE=read-only expect_quiet_link
expect "hits of another machine" "$(LTOD_DIR=$PWD/reader counter farm.cache_hits)" 3

with_fault drops_uploads
LTOD_DIR=$PWD/no-uploads expect_one_warning "drops uploads"
expect "executions without inputs" "$(calls Execute)" 0
