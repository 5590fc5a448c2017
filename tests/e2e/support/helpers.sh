# shellcheck shell=bash
# What every end-to-end test can call. The environment also has HERE (the
# test's folder), SOURCE (the repository) and BUILD (the build tree).

# fail MESSAGE: ends the test.
fail() {
  echo "FAIL: $*" >&2
  exit 1
}

# Names the command that stopped a script.
report_failure() {
  echo "FAIL: ${BASH_SOURCE[1]-trap}:${BASH_LINENO[0]}: $BASH_COMMAND" >&2
}

# expect NAME GOT WANT: the two texts are the same.
expect() {
  [[ $2 == "$3" ]] || fail "$1: got '$2', want '$3'"
}

# expect_match NAME TEXT REGEX: the text has a match of the extended regex.
expect_match() {
  [[ $2 =~ $3 ]] || fail "$1: '$3' is not in '$2'"
}

# expect_failure REGEX COMMAND...: the command fails and prints a match.
expect_failure() {
  local output
  if output=$("${@:2}" 2>&1); then
    fail "${*:2} succeeded: $output"
  fi
  expect_match "${*:2}" "$output" "$1"
}

# counter NAME: prints a field of `ltod stats --json`; a.b is a nested one.
counter() {
  ltod stats --json | jq -er ".$1"
}

# daemon_pid: prints the process id of the daemon of LTOD_DIR.
daemon_pid() {
  ltod status --json | jq -er .pid
}

# eventually COMMAND...: waits, for a minute at most, until the command succeeds.
eventually() {
  local deadline=$((SECONDS + 60))
  until "$@"; do
    ((SECONDS < deadline)) || fail "never true: $*"
    sleep 0.02
  done
}

# thin_cc ARGUMENT...: compiles C or C++ files to ThinLTO bitcode.
thin_cc() {
  clang -O2 -flto=thin -c "$@"
}

# ltod_link ARGUMENT... and lld_link ARGUMENT...: link ThinLTO objects.
ltod_link() {
  clang -O2 -flto=thin -fuse-ld=ltod "$@"
}

lld_link() {
  clang -O2 -flto=thin -fuse-ld=lld "$@"
}
