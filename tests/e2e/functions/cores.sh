# shellcheck shell=bash
# One large module is optimized on idle cores, and its bytes stay the same.
# shellcheck source=tests/e2e/functions/support/common.sh
source "$HERE/support/common.sh"

{
  echo 'volatile int sink;'
  echo '#define STEP(n) sink = sink * (n) + x;'
  echo '#define FIVE(n) STEP(n) STEP(n + 1) STEP(n + 2) STEP(n + 3) STEP(n + 4)'
  for i in $(seq 90); do
    echo "__attribute__((used)) void f$i(int x) {"
    echo "  FIVE($i) FIVE($i + 9) FIVE($i + 19) FIVE($i + 29) FIVE($i + 39) }"
  done
  echo 'int main(void) { return sink; }'
} >large.c

export LTOD_CORES=2
for kind in thin full; do
  thin_cc -flto=$kind large.c
  LTOD_JOBS=1 count_link large.o
  expect "$kind, reused on one core" "$reused" 0
  mv out alone
  ltod cache clear >/dev/null

  # The store is empty, so whatever the worker reuses comes from its copies.
  LTOD_JOBS=2 count_link large.o
  ((reused > 0)) || fail "$kind: no function came from another core"
  cmp alone out
  ltod cache clear >/dev/null
done
