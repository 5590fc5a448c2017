# shellcheck shell=bash
# A link works after its daemon was killed or its cache deleted, with a very
# long cache path, and with a home that has no place for a cache.
# shellcheck source=tests/e2e/support/program.sh
source "$SOURCE/tests/e2e/support/program.sh"

make_program
link_program app
pid=$(daemon_pid)
workers=$(worker_pids)
kill -KILL "$pid"
for each in $pid $workers; do
  eventually is_gone "$each"
done
link_program stale-socket

pid=$(daemon_pid)
rm -r "$LTOD_DIR"
link_program deleted
eventually is_gone "$pid"

LTOD_DIR=$PWD/$(printf 'long name %0200d/' 1 2 3) link_program long

mkdir scratch
LTOD_DIR=/proc/none expect_failure '/proc/none' link_program refused
(
  unset LTOD_DIR XDG_CACHE_HOME
  TMPDIR=$PWD/scratch LTOD_FALLBACK=1 HOME=/proc link_program private 2>errors
)
expect "warnings" "$(grep -c warning errors)" 1
is_clean() {
  [[ -z $(ls scratch) ]]
}
eventually is_clean
for other in stale-socket deleted long private; do
  cmp app $other
done
