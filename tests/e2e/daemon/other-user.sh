# shellcheck shell=bash
# Another user can neither read the store nor talk to the daemon, and a cache or
# a daemon that belongs to another user is refused.
# REQUIRES: root
# shellcheck source=tests/e2e/support/program.sh
source "$SOURCE/tests/e2e/support/program.sh"

make_program
shared=$(mktemp -d -p /tmp)
trap 'LTOD_DIR=$shared/cache ltod stop; rm -r "$shared"' EXIT
chmod 777 "$shared"
mkdir -m 777 "$shared/cache"
export LTOD_DIR=$shared/cache
link_program app
as_nobody() {
  setpriv --reuid=65534 --regid=65534 --clear-groups "$@"
}
expect_failure 'Permission denied' as_nobody ls "$LTOD_DIR/v1"

# Even with the doors left open, the daemon hangs up on another user.
chmod 777 "$LTOD_DIR/v1" "$LTOD_DIR/v1/socket"
# shellcheck disable=SC2016
expect "bytes from the daemon" "$(as_nobody perl -MIO::Socket::UNIX -e '
  $SIG{PIPE} = "IGNORE";
  $s = IO::Socket::UNIX->new(Peer => $ARGV[0]) or die;
  syswrite $s, pack("Vvv", 1, 1, 1) . "\x90";
  print sysread($s, $b, 8) + 0' "$LTOD_DIR/v1/socket")" 0
link_program app
expect "mode after a link" "$(stat -c %a "$LTOD_DIR/v1")" 700

as_nobody mkdir -p "$shared/theirs/v1"
LTOD_DIR=$shared/theirs expect_failure 'belongs to another user' link_program app

# Another user's socket, put there while the door was open.
ltod stop
chmod 777 "$LTOD_DIR/v1"
# shellcheck disable=SC2016
as_nobody perl -MIO::Socket::UNIX -e 'alarm 60;
  $s = IO::Socket::UNIX->new(Local => "$ARGV[0].new", Listen => 9) or die;
  rename "$ARGV[0].new", $ARGV[0] or die;
  $| = 1;
  print sysread($c, $b, 8) + 0 while $c = $s->accept' "$LTOD_DIR/v1/socket" >received &
eventually test -S "$LTOD_DIR/v1/socket"
expect_failure 'runs as another user' link_program app
eventually test -s received
pkill -P $!
wait $! || true
expect_match "bytes sent to another user" "$(<received)" '^0+$'
