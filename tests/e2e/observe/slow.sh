# shellcheck shell=bash
# A function that takes for ever is named while it is still compiling.
# shellcheck source=tests/e2e/observe/support/observe.sh
source "$HERE/support/observe.sh"

# top_has FILTER: some running job passes the jq filter.
top_has() {
  ltod top --json | jq -e "any(.jobs[]; $1)" >/dev/null
}

# watch_stuck MODULE STAGE PASS FLAG...
watch_stuck() {
  LTOD_SLOW_AFTER=100ms ltod_link "$1.o" "${@:4}" -Wl,--fatal-warnings -o "$1" 2>"$1.log" &
  eventually top_has ".function == \"void stuck<int>(int)\" and .function_us > 200000"
  top_has ".module == \"$1.cpp\" and .output == \"$1\" and .stage == \"$2\"
    and (.pass | test(\"$3\")) and .memory_bytes > 0"
  expect_match top "$(ltod top)" "$1.cpp, for $1.*$2: .*in void stuck<int>\(int\)"
  eventually grep -q "$1.cpp is slow: .* $2, pass .*, function \`void stuck<int>(int)\`" "$1.log"
  ltod stop
  if wait $!; then fail "the link outlived its daemon"; fi
}

make_stuck
watch_stuck optimizer optimization Pass "$STUCK_FLAG"
watch_stuck generator "code generation" "Assembly Printer"

# With a core idle, a forked copy of the worker starts at the module's end.
python3 - >wide.cpp <<'END'
print("volatile int sink;")
for n in range(40):
    print('extern "C" void f%d() { %s }' % (n, "sink = sink * %d + 1;" % (n + 3) * 100))
END
cat generator.cpp >>wide.cpp
thin_cc wide.cpp
LTOD_CORES=2 watch_stuck wide "code generation" "Assembly Printer" -rdynamic
