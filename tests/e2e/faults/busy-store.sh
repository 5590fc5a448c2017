# shellcheck shell=bash
# Sweeps spare what a running link needs. What is deleted behind the daemon's
# back is made again, even the module that a full LTO link has just optimized.
# shellcheck source=tests/e2e/support/program.sh
source "$SOURCE/tests/e2e/support/program.sh"

make_program
hold_core
link_program app &
eventually status_is queued_jobs 1
for sweep in verify prune clear; do
  ltod cache $sweep
done
free_core
wait $!
expect "uploads, with the endless link's" "$(counter uploads)" 5

# Code generation asks for this file, so a stopped client halts the link there.
echo 'int main(void) { __asm__(".include \"empty.s\""); }' >full.c
: >empty.s
thin_cc -flto=full full.c
ltod stop
rm -r "$LTOD_DIR"
hold_core
setsid clang -O2 -flto -fuse-ld=ltod full.o -o full &
link=$!
eventually status_is queued_jobs 1
kill -STOP -- -$link
free_core
waits_for_client() {
  ltod status --json | jq -e '.links == 1 and .running_jobs + .queued_jobs == 0'
}
eventually waits_for_client
for worker in $(worker_pids); do # They have the module in memory.
  kill -KILL "$worker"
  eventually is_gone "$worker"
done
rm -r "$LTOD_DIR/v1/blobs"
kill -CONT -- -$link
wait $link
./full
expect "uploads, with the input again for a second plan" "$(counter uploads)" 4
