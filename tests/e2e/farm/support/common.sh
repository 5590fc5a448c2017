# shellcheck shell=bash
# What the tests of the farm and of the shared server have in common.

started=()
trap 'kill "${started[@]}" 2>/dev/null || true' EXIT

# in_background COMMAND...: starts a server that ends with the test.
in_background() {
  "$@" &
  started+=($!)
}

# new_program [FLAG...]: makes main.o anew, and twice.o and sum.o if need be.
salt=0
# shellcheck disable=SC2120
new_program() {
  local inputs=$SOURCE/tests/e2e/farm/Inputs
  [[ -e sum.o ]] || thin_cc "$@" "$inputs/twice.c" "$inputs/sum.c"
  thin_cc "$@" -DSALT=$((++salt)) "$inputs/main.c"
}

# locally COMMAND...: runs it with a cache of its own and no network.
locally() {
  LTOD_JOBS='' LTOD_REMOTE='' LTOD_SERVER='' LTOD_DIR=$PWD/local-cache "$@"
}

# link_and_compare [ARGUMENT...]: links the program, and checks that the output
# has the bytes of a local link. What the link prints goes to ./messages.
link_and_compare() {
  ltod_link main.o twice.o sum.o "$@" -o program 2>messages || fail "$(<messages)"
  locally ltod_link main.o twice.o sum.o "$@" -o reference
  cmp program reference
  expect output "$(./program)" "$((2 * salt)) 10"
}

# The same check for the way in through lld.
distribute_and_compare() {
  local arguments=(main.o twice.o sum.o "-fthinlto-distributor=$BUILD/bin/ltod-dtlto")
  lld_link "${arguments[@]}" -o program
  locally lld_link "${arguments[@]}" -o reference
  cmp program reference
}

# shellcheck disable=SC2120
expect_quiet_link() {
  link_and_compare "$@"
  expect messages "$(<messages)" ""
}

# expect_one_warning REGEX: with fallback allowed, the link warns once.
expect_one_warning() {
  LTOD_FALLBACK=1 link_and_compare
  expect "lines of '$(<messages)'" "$(wc -l <messages)" 1
  expect_match warning "$(<messages)" "warning: .*$1"
}

# new_certificate NAME SUBJECT: makes NAME.key and the self-signed NAME.pem.
new_certificate() {
  openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -days 2 \
    -subj "/CN=$1" -addext "subjectAltName=$2" -keyout "$1.key" -out "$1.pem" \
    2>/dev/null
}
