# shellcheck shell=bash
# Jobs wait for memory as well as for cores, and links share the cores.
# shellcheck source=tests/e2e/support/program.sh
source "$SOURCE/tests/e2e/support/program.sh"

make_endless
make_program
make_spin
start_endless() {
  setsid clang -O2 -flto=thin -fuse-ld=ltod endless.o spin.o -Wl,-u,spin -o endless >log 2>&1 &
  link=$!
}
one_runs_and_one_waits() {
  status_is running_jobs 1 && status_is queued_jobs 1
}
LTOD_CORES=4 LTOD_MEMORY=100M start_endless
eventually one_runs_and_one_waits
kill -KILL -- -$link
ltod stop

LTOD_CORES=2 LTOD_JOBS=1 start_endless
eventually one_runs_and_one_waits
link_program app
ltod cache clear
kill -KILL -- -$link
