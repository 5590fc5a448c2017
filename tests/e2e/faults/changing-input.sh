# shellcheck shell=bash
# An input that changes, with its size and time stamp kept, never gives a stale
# result: not between two links, and not in the middle of one.
# shellcheck source=tests/e2e/support/program.sh
source "$SOURCE/tests/e2e/support/program.sh"

make_program
for factor in 3 5; do
  sed -i "s/. \*/$factor */" scale.c
  thin_cc scale.c -o times$factor.o
done
# Bitcode may end in a little padding.
truncate -s ">$(stat -c %s times?.o | sort -n | tail -n 1)" times?.o
overwrite() {
  dd if="$1" of=scale.o conv=notrunc status=none
  touch -r main.o scale.o
}
link() {
  ltod_link main.o scale.o offset.o report.o -o app
}
start_and_overwrite() {
  overwrite times3.o
  hold_core
  link 2>errors &
  eventually status_is queued_jobs 1
  overwrite times5.o
}

# The daemon has its copy, so the link is that of the old input.
start_and_overwrite
free_core
wait $!
expect "output of the running link" "$(./app)" 16
link
expect "output of the next link" "$(./app)" 26
overwrite times3.o
link_program app

# The daemon has lost its copy, and the client no longer has the same.
ltod stop
rm -r "$LTOD_DIR"
start_and_overwrite
rm -r "$LTOD_DIR/v1/blobs"
free_core
# lld reads a small file, and maps a large one.
if wait $!; then
  expect "output of the running link" "$(./app)" 16
else
  expect_match "message" "$(<errors)" 'scale\.o changed during the link'
fi
overwrite times3.o
link_program app
