# shellcheck shell=bash
# An edit spares its importers on a farm too, and the action cache stays whole.
# UNSUPPORTED: sanitize
# shellcheck source=tests/e2e/farm/support/farm.sh
source "$HERE/support/farm.sh"
start_farm
start_proxy
export LTOD_JOBS=0

# edit: changes twice.o, but not what main.o imports from it.
edits=0
edit() {
  { cat "$HERE/Inputs/twice.c"; echo "int other(void) { return $((++edits)); }"; } >twice.c
  thin_cc -g twice.c
}

# link_in CACHE COMPILED MODULE-HITS: links with that cache, and checks its work.
link_in() {
  LTOD_DIR=$PWD/$1 expect_quiet_link
  expect "modules compiled and reused in $1 after edit $edits" \
    "$(LTOD_DIR=$PWD/$1 ltod report --json | jq -r '.counters | "\(.compiled) \(.module_hits)"')" \
    "$2 $3"
}

inject takes_results
rm sum.o
: >executions
new_program -g
edit
link_in first 3 0
eventually has_stored 1 # Under the shape of main.o.

edit
link_in first 1 1
link_in second 0 0

# A machine that has never linked the program.
edit
link_in third 1 1
expect actions "$(executions)" 5

# A farm that will not be told a result must make it.
inject refuses_results
edit
link_in first 2 0
inject none
edit
link_in fourth 2 0
edit
link_in fourth 2 0

# What a cache-only server was given brings the module cache along.
inject cache_only
new_program -g
link_in writer 3 0
eventually has_stored 4
edit
LTOD_REMOTE_MODE=read-only link_in reader 1 1
