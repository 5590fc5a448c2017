# shellcheck shell=bash
# Starts a shared server, whose cache is ./server-cache.
# shellcheck source=tests/e2e/farm/support/common.sh
source "$SOURCE/tests/e2e/farm/support/common.sh"

token=0123456789abcdef0123
printf '\xef\xbb\xbf# Who may link.\n\nanother-token-of-some-length\n%s\r\n' $token >tokens
identity=(--listen-cert=server.pem --listen-key=server.key --listen-tokens=tokens)

# start_server ADDRESS [COMMAND...]: the command goes before `ltod serve`. Points
# the client's settings at the server, and sets server_pid.
start_server() {
  new_certificate server "IP:$1"
  mkdir server-home
  in_background "${@:2}" env -C server-home ltod serve --dir=../server-cache \
    --listen="$1:0" "${identity[@]/=/=../}" 2>server.log
  server_pid=$!
  eventually grep -q "^ltod: " server.log
  port=$(sed -n 's/^ltod: listening on .* port //p' server.log)
  [[ $port ]] || fail "$(<server.log)"
  export LTOD_SERVER=$1:$port LTOD_SERVER_CA=server.pem server_pid
  export LTOD_SERVER_TOKEN=$token
}

on_server() {
  LTOD_DIR=$PWD/server-cache "$@"
}
