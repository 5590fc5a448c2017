# shellcheck shell=bash
# A store that release 0.1.0 wrote opens whole. It holds two links of the small
# program, between which scale.c changed.
# shellcheck source=tests/e2e/support/program.sh
source "$SOURCE/tests/e2e/support/program.sh"

mkdir -p "$LTOD_DIR"
tar --no-same-owner -C "$LTOD_DIR" -xf "$HERE/Inputs/store-v1.tar.xz"
expect entries "$(ltod cache verify --json | jq -c '[.entries, .removed_entries]')" '[25,0]'
expect counters "$(ltod stats --json | jq -c '[.links, .compiled, .module_hits]')" '[2,4,2]'
expect history "$(ltod history --json | jq -c 'map([.id, .output, .wall_us])')" \
  '[[1,"program",88526],[2,"program",4736]]'
expect_match explain "$(ltod explain 2)" 'main.c: imports from scale.c, which changed'
expect_match report "$(ltod report 1)" '4 compiled'

make_program -g0
link_program program
expect 'history after a link' "$(ltod history --json | jq -c 'map(.id)')" '[1,2,3]'
expect 'links in all' "$(counter links)" 3
