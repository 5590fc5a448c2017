# shellcheck shell=bash
# A client of another installation replaces the daemon that it meets.
# shellcheck source=tests/e2e/support/program.sh
source "$SOURCE/tests/e2e/support/program.sh"

make_program
link_program app
old=$(daemon_pid)
mkdir -p new/bin new/lib/ltod
cp "$BUILD"/bin/ld.ltod new/bin
cp "$BUILD"/lib/ltod/{ltod-daemon,ltod-plugin.so} new/lib/ltod
ln -s "$BUILD"/lib/ltod/ltod-worker new/lib/ltod
PATH=$PWD/new/bin:$PATH link_program upgraded
eventually is_gone "$old"
expect "program" "$(readlink "/proc/$(daemon_pid)/exe")" "$PWD/new/lib/ltod/ltod-daemon"
expect "links that hit" "$(counter link_hits)" 1
