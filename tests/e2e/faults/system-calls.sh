# shellcheck shell=bash
# The Nth call of a kind fails, or kills its caller, in the daemon and in each
# worker, for every N. The link is right, through the private daemon if need be,
# or it fails with a message. The store stays valid, and no process is left.
# UNSUPPORTED: sanitize
# shellcheck source=tests/e2e/support/program.sh
source "$SOURCE/tests/e2e/support/program.sh"

echo 'int seven(void) { return 7; }' >seven.c
echo 'int seven(void); int main(void) { return seven() - 7; }' >main.c
thin_cc main.c seven.c
ltod_link main.o seven.o -o sound
ltod stop
export LTOD_FALLBACK=1

answers_or_ended() {
  daemon_pid &>/dev/null || is_gone "$1"
}

# Returns 1 once N is past the last such call.
try() {
  local call=$1 fault=$2 n=$3
  rm -rf "$LTOD_DIR" app
  strace -f -qq -o trace -e "trace=$call" -e "inject=$call:$fault:when=$n" \
    "$BUILD/lib/ltod/ltod-daemon" 2>/dev/null &
  local tracer=$!
  eventually answers_or_ended $tracer
  if timeout 60 clang -O2 -flto=thin -fuse-ld=ltod main.o seven.o -o app 2>errors; then
    cmp sound app
  else
    expect_match "$call $fault $n" "$(<errors)" 'ltod.*(worker|cannot)'
  fi
  ltod stop 2>/dev/null || true
  wait $tracer || true # It ends with the last process that it follows.
  expect "damaged entries" "$(ltod cache verify --json | jq .removed_entries)" 0
  grep -qE 'INJECTED|SIGKILL' trace
}

# The whole run takes minutes, so by default only every few N are tried.
step=$((${LTOD_TEST_THOROUGH:-0} ? 1 : 7))
for injection in write:error=ENOSPC write:signal=KILL renameat:error=EIO \
  renameat:signal=KILL openat:error=EMFILE sendto:signal=KILL; do
  n=2
  ((step > 1)) || n=1
  while try "${injection%%:*}" "${injection#*:}" $n; do
    n=$((n + step))
  done
  ((n > 2)) || fail "$injection was never injected"
done
