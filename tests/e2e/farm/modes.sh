# shellcheck shell=bash
# Servers that only cache, read-only use, headers, and racing a straggler.
# UNSUPPORTED: sanitize
# shellcheck source=tests/e2e/farm/support/farm.sh
source "$HERE/support/farm.sh"
start_farm
start_proxy
export LTOD_DIR=$PWD/second

inject cache_only
LTOD_REMOTE_MODE=read-only LTOD_DIR=$PWD/reader expect_quiet_link
expect "writes of a reader" "$(grep -Ecv '^Get' calls || true)" 0
LTOD_DIR=$PWD/writer expect_quiet_link
eventually has_stored 4 # One more, for the shape of the module that imports.
expect "executions" "$(calls Execute)" 0
LTOD_REMOTE_MODE=read-only expect_quiet_link
expect "hits of a reader" "$(counter farm.cache_hits)" 3

inject needs_header
export LTOD_JOBS=0
new_program
LTOD_REMOTE_HEADERS="Authorization=Bearer open-sesame" expect_quiet_link
expect "executions with the header" "$(calls Execute)" 1
new_program
export LTOD_REMOTE_HEADERS="authorization=Bearer wrong-secret"
expect_one_warning 'who is Bearer \*\*\*\?'
if grep -ra wrong-secret "$LTOD_DIR" <(ltod config; ltod report --json); then
  fail "the secret is shown or stored"
fi
unset LTOD_REMOTE_HEADERS LTOD_JOBS

# race FACTOR: of three jobs that are worth sending, the farm gets some and ends
# none.
race() {
  inject straggler
  for name in a b c; do
    for i in {1..90}; do
      echo "int $name$i(int *p, int n) { int s = $i; while (n--) s = s * 3 + p[n]; return s; }"
    done >$name.c
    echo "int $name(int x) { return $1 * x; }" >>$name.c
  done
  thin_cc a.c b.c c.c
  ltod_link -shared a.o b.o c.o -o raced.so
  locally ltod_link -shared a.o b.o c.o -o local.so
  cmp raced.so local.so
  races=$(ltod report --json | jq .counters.farm.races_won)
  ((races >= 1)) || fail "nothing went to the farm"
}

export LTOD_DIR=$PWD/one-core LTOD_CORES=1
race 3
expect "races won" "$races" "$(calls Execute)"
expect "results offered to a farm that is late" "$(calls stored)" $((3 - races))

# After an edit the core does not wait for the farm to be late.
race 5
expect "results offered after an edit" "$(calls stored)" 3
