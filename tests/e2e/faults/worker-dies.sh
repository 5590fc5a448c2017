# shellcheck shell=bash
# A crash fails its link alone and names the input. A job that is killed, as for
# memory, runs again.
# shellcheck source=tests/e2e/support/program.sh
source "$SOURCE/tests/e2e/support/program.sh"

make_program
make_endless
LTOD_CORES=2 link_program app
busy_worker() {
  ltod top --json | jq -er '.jobs[] | select(.module == "endless.c") | .pid'
}
has_other_worker() {
  [[ $(busy_worker) == [0-9]* && $(busy_worker) != "$1" ]]
}

ltod_link endless.o -o endless >errors 2>&1 &
eventually has_other_worker 0
first=$(busy_worker)
kill -KILL "$first"
eventually has_other_worker "$first"
kill -ABRT "$(busy_worker)"
wait $! && fail "the link survived a crash"
expect_match "message" "$(<errors)" 'endless\.o: the worker crashed \(Aborted\)'
ltod cache clear
link_program again
cmp app again
