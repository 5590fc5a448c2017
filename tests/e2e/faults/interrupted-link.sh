# shellcheck shell=bash
# Identical jobs run once. They stop when the last link that wants them dies.
# shellcheck source=tests/e2e/support/program.sh
source "$SOURCE/tests/e2e/support/program.sh"

make_endless
export LTOD_CORES=4
setsid clang -O2 -flto=thin -fuse-ld=ltod endless.o -o one >log 2>&1 &
one=$!
setsid clang -O2 -flto=thin -fuse-ld=ltod endless.o -o two >log 2>&1 &
two=$!
shares_one_job() {
  status_is links 2 && status_is running_jobs 1 && status_is queued_jobs 0
}
eventually shares_one_job
kill -KILL -- -$one
eventually status_is links 1
expect "jobs for the other link" "$(ltod status --json | jq .running_jobs)" 1
kill -KILL -- -$two
eventually status_is links 0
expect "jobs for no link" "$(ltod status --json | jq .running_jobs)" 0
none_is_busy() {
  for worker in $(worker_pids); do
    [[ $(ps -o state= -p "$worker") != R ]] || return 1
  done
}
eventually none_is_busy
