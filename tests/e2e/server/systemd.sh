# shellcheck shell=bash
# The units are valid, and the daemon takes its socket from systemd.
# shellcheck source=tests/e2e/farm/support/common.sh
source "$SOURCE/tests/e2e/farm/support/common.sh"

# systemd looks for a bare program name only in the system's folders.
for unit in "$SOURCE"/deploy/systemd/*; do
  sed "s|=ltod serve|=$BUILD/bin/ltod serve|" "$unit" >"${unit##*/}"
done
verify=(systemd-analyze verify --man=no)
expect "the system unit" "$("${verify[@]}" ./ltod-server.service 2>&1)" ""
expect "the user units" \
  "$(XDG_RUNTIME_DIR=$PWD "${verify[@]}" --user ./ltod.s{ocket,ervice} 2>&1)" ""

# A socket's path is short, so this goes through the working directory.
mkdir -p cache/v1
export LTOD_DIR=$PWD/cache
in_background systemd-socket-activate -l /proc/self/cwd/cache/v1/socket \
  -E LTOD_DIR -E LTOD_CONFIG ltod serve 2>activate.log
activated=$!
eventually test -S cache/v1/socket
new_program
expect_quiet_link
expect "the daemon" "$(daemon_pid)" "$activated"
ltod stop
wait "$activated"
test -S cache/v1/socket || fail "the daemon removed systemd's socket"
