# shellcheck shell=bash
# A crash fails its link alone and names the input. A job that is killed, as for
# memory, runs again with no other beside it.
# shellcheck source=tests/e2e/support/program.sh
source "$SOURCE/tests/e2e/support/program.sh"

make_program
make_endless
make_spin
LTOD_CORES=2 link_program app

setsid clang -O2 -flto=thin -fuse-ld=ltod spin.o -shared -o spin &>/dev/null &
neighbour=$!
eventually busy_worker spin.c
ltod_link endless.o -o endless >errors 2>&1 &
eventually busy_worker endless.c
kill -KILL "$(busy_worker endless.c)"
eventually status_is queued_jobs 1
expect "jobs while one waits to be alone" "$(ltod status --json | jq .running_jobs)" 1
kill -KILL -- -$neighbour
eventually busy_worker endless.c
worker=$(busy_worker endless.c)
seq 2000 >>"/proc/$worker/fd/2"
kill -ABRT "$worker"
wait $! && fail "the link survived a crash"
expect_match "message" "$(<errors)" 'endless\.o: the worker crashed \(Aborted\)'
expect_match "end of the output" "$(<errors)" $'\n1999\n2000\n'
ltod cache clear
link_program again
cmp app again
