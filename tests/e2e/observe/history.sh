# shellcheck shell=bash
# Counters and history outlive the daemon, survive damage, and are bounded.
# shellcheck source=tests/e2e/observe/support/observe.sh
source "$HERE/support/observe.sh"

make_program -g0
link_program one
link_program one
link_program two -Wl,--lto-O1
expect "counters" "$(ltod stats --json | jq -c '[.links, .link_hits, .compiled, .uploads]')" '[3,1,8,4]'
ltod stop
expect "links with no daemon" "$(counter links)" 3
expect history "$(ltod history --json | jq -c 'map([.id, .output])')" '[[1,"one"],[2,"one"],[3,"two"]]'
for choice in last=3 previous=2 1=1 one=2 "$PWD/two=3"; do
  expect "link ${choice%=*}" "$(ltod explain --json "${choice%=*}" | jq .id)" "${choice##*=}"
done
expect_failure "no link 'three'" ltod explain three

(($(counter store_bytes) > 0)) || fail "the store has no size"
ltod cache clear
expect "entries after clearing with no daemon" "$(counter store_entries)" 0
ltod stats --zero
expect "links after zeroing" "$(counter links)" 0

for file in "$LTOD_DIR"/v1/{counters,history/*}; do
  truncate -s 20 "$file"
done
expect_failure "history/3: the file is damaged" ltod report
link_program one
expect "the number after damage" "$(ltod explain --json | jq .id)" 4
expect "links after damage" "$(counter links)" 1

expect_failure no-such-option ltod_link main.o -Wl,-mllvm,-no-such-option
expect "failed links" "$(counter failed_links)" 1
expect "outcome" "$(ltod explain --json | jq -r .outcome)" failed

ltod stop
export LTOD_HISTORY_SIZE=24K
for _ in 1 2 3 4 5 6 7 8; do
  link_program one
done
expect "the latest link" "$(ltod explain --json | jq .id)" 13
kibibytes=$(du -ck "$LTOD_DIR"/v1/history/* | tail -1 | cut -f1)
((kibibytes <= 24)) || fail "the history is over its limit"
