# shellcheck shell=bash
# A thin client gets the bytes of a local link, and starts no daemon.
# shellcheck source=tests/e2e/server/support/server.sh
source "$HERE/support/server.sh"

expect_failure "without TLS and authentication" ltod serve --listen=127.0.0.1:0
new_certificate server IP:127.0.0.1
expect_failure "without TLS and authentication" \
  ltod serve --listen=127.0.0.1:0 --listen-cert=server.pem --listen-key=server.key
echo short >weak
expect_failure "weak: line 1: a token needs at least 16" \
  ltod serve --listen=127.0.0.1:0 "${identity[@]}" --listen-tokens=weak
expect_failure "cannot load the certificate" \
  ltod serve --listen=127.0.0.1:0 "${identity[@]}" --listen-cert=tokens
rm -r "$LTOD_DIR"

start_server 127.0.0.1 env LTOD_METRICS_FILE="$PWD/ltod.prom"
new_program -g
expect_quiet_link
[[ ! -e $LTOD_DIR/v1/socket ]] || fail "the client started a daemon"

# Only the edited module is sent again.
blobs() { stat -c '%n %y' server-cache/v1/blobs/* | sort; }
blobs >before
new_program -g
expect_quiet_link
expect "modules sent" "$(blobs | comm -13 before - | wc -l)" 1

distribute_and_compare

# A client that cannot get in, or cannot trust the server, links by itself.
LTOD_SERVER_TOKEN=not-one-of-the-tokens expect_one_warning "token is not accepted"
for comment in '# Who may link.' "$(head -n 1 tokens)"; do
  LTOD_SERVER_TOKEN=$comment expect_failure "token is not accepted" \
    ltod_link main.o twice.o sum.o
done
LTOD_SERVER=localhost:$port expect_one_warning "hostname mismatch"
new_certificate other IP:127.0.0.1
LTOD_SERVER_CA=other.pem expect_one_warning "certificate is not trusted"
if grep -E "$token|not-one-of" server.log; then
  fail "a token is in the log"
fi

eventually grep -qsx 'ltod_links_total 3' ltod.prom
expect "lines that are no metric" "$(grep -Ev \
  '^(# TYPE [a-z_]+ (gauge|counter)|ltod_[a-z_]+(\{.*\})? [0-9]+(e-6)?)$' ltod.prom)" ""
expect "the mode of the metrics" "$(stat -c %a ltod.prom)" 644

# Removing a token takes effect at once.
sed -i "/$token/d" tokens
expect_failure "token is not accepted" ltod_link main.o twice.o sum.o

on_server ltod stop
wait "$server_pid"
expect_one_warning "Connection refused"
