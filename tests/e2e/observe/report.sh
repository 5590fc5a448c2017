# shellcheck shell=bash
# The forms of a report agree, and names stay text in each.
# shellcheck source=tests/e2e/observe/support/observe.sh
source "$HERE/support/observe.sh"

link_hostile
ltod report --json >report.json
holds() {
  jq -e "$1" "${2:-report.json}" >/dev/null || fail "not true of ${2:-report.json}: $1"
}
holds '.jobs | length == 4 and all(.cpu_us > 0 and .input_bytes > 0 and .object_bytes > 0)'
holds '.functions | any(.name | test("^Box<Box<char\\*, 1>, .>::fill\\(\\)$"))'
holds '[.stages[].name] | contains(["thin link", "import", "optimization", "code generation"])'
holds '(.passes | length > 0) and ([.critical_path[].us] | add) <= .wall_us'
holds '[.steps[].name] == ["link cache", "upload", "plan", "objects", "reply"]'
holds '.linker_before_us > 0 and .linker_after_us > 0'
holds '.core_use_percent <= 100 and .peak_memory_bytes >= .jobs[0].peak_bytes'

ltod report --trace -o trace.json
holds '[.traceEvents[] | select(.cat == "job")] | length == 5' trace.json
# shellcheck disable=SC2016
holds '[.traceEvents[] | select(.cat == "job")] | group_by(.tid) | all(
  sort_by(.ts) | . as $row | all(range(1; length); $row[. - 1].ts + $row[. - 1].dur <= $row[.].ts))' trace.json

{ ltod report && ltod explain && ltod history && cat report.json trace.json; } >all.txt
expect "lines with other than printable ASCII" "$(LC_ALL=C grep -c '[^ -~]' all.txt)" 0
grep -qF '\x1b[2J\x07\xff\xc2\x9b\x0ax.cpp' all.txt

ltod report --html >page.html
expect "ends of scripts" "$(grep -o '</script>' page.html | wc -l)" 2
expect "markup from names" "$(grep -c '<img\|<b>out\|<!--<' page.html)" 0

# The times of a comparison are made up, so that its verdict is known.
jq '.jobs[] |= (.cpu_us = 1000000 | .samples = [{stage: "optimization", pass: "GVNPass", us: 500000}])' \
  report.json >before.json
jq '(.jobs[] | select(.module == "main.cpp")) |= (.cpu_us = 1300000 | .samples[0].us = 800000)' \
  before.json >after.json
expect_match comparison "$(ltod report --compare before.json after.json)" \
  'Slower modules:.*1.0 s -> +1.3 s +\+30%  main.cpp.*Slower passes:.*\+15%  GVNPass'
verdict() {
  ltod report --compare "$@" >/dev/null && echo 0 || echo $?
}
expect "over the threshold" "$(verdict before.json after.json --threshold=20)" 3
expect "under the threshold" "$(verdict before.json after.json --threshold=40)" 0
expect "within noise" "$(verdict before.json after.json --threshold=0 --noise=400)" 0
expect "faster" "$(verdict after.json before.json --threshold=0)" 0
expect "a link and its own report" "$(verdict last report.json --threshold=0 --noise=0)" 0
expect_failure "trace.json: not the output of" ltod report --compare 1 trace.json

ltod_link main.o 0.o 1.o 2.o -o '<b>out'
expect_match "a hit" "$(ltod report)" "by reusing the whole link"
expect_failure "no module was compiled in both" ltod report --compare previous last
