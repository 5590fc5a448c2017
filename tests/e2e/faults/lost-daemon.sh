# shellcheck shell=bash
# A daemon that ends with the sandbox of another link costs this link nothing.
# shellcheck source=tests/e2e/support/program.sh
source "$SOURCE/tests/e2e/support/program.sh"

make_program
link_program first
for signal in KILL TERM; do
  ltod stop
  ltod cache clear
  hold_core
  link_program app 2>errors &
  eventually status_is queued_jobs 1
  pid=$(daemon_pid)
  kill -STOP -- -"$core_holder" # Or it would go on with the next daemon too.
  kill -$signal "$pid"
  wait $!
  free_core
  expect "messages after $signal" "$(<errors)" ""
  cmp app first
  ltod stats --zero >/dev/null
  link_program app
  expect "modules that the cache lacked" "$(counter compiled)" 0
done
