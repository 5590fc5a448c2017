# shellcheck shell=bash
# A link says how well its profile fits, and names one that it cannot read.
# shellcheck source=tests/e2e/profile/support/common.sh
. "$HERE/support/common.sh"

cat >main.c <<'END'
__attribute__((noinline)) static int hot(int n) {
  return n * 3;
}
__attribute__((noinline, cold)) int rare(int n) { return n * 5; }
int main(int n, char **v) { return n > 9 ? rare(n) : hot(n) - 3; }
END
printf '%s:%s:%s\n 1: %s\n' hot 600{,,} gone 100{,,} renamed 300{,,} >profile.txt
thin_cc -gline-tables-only -fprofile-sample-use=profile.txt main.c

for _ in miss hit; do
  expect 'the output' "$(ltod_link main.o -fprofile-sample-use=profile.txt 2>&1)" ''
  expect 'the match' "$(report '.profile | "\(.matched_samples)/\(.samples)"')" 600/1000
  expect 'stale functions' "$(report '[.profile.stale[].name] | join(" ")')" \
    'renamed gone'
  expect 'sizes' "$(report '.text | .hot > 0 and .cold > 0 and .total > .hot + .cold')" true
done

printf 'elsewhere:900:9\n 1: 900\n' >foreign.txt
for _ in miss hit; do
  expect_match 'the warning' \
    "$(ltod_link main.o -fprofile-sample-use=foreign.txt 2>&1)" \
    "warning: foreign.txt: only 0.0% .* 'elsewhere'"
done

refused() {
  expect_failure "$1" ltod_link main.o "-Wl,-plugin-opt=$2"
}

printf 'hot:1:1\n what\n' >bad.txt
llvm-profdata merge --sample --extbinary profile.txt -o indexed
head -c 300 indexed >short
: >empty
refused 'missing.txt' sample-profile=missing.txt
refused 'bad.txt: malformed sample profile: line 2' sample-profile=bad.txt
refused 'short: malformed sample profile' sample-profile=short
refused 'empty: malformed sample profile' sample-profile=empty
refused 'missing.profdata' cs-profile-path=missing.profdata
refused 'bad.txt: malformed profile' cs-profile-path=bad.txt
