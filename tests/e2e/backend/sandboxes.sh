# shellcheck shell=bash
# Bazel runs each backend in a new folder. `ltod explain` still finds the last one.

for action in 1 2; do
  mkdir -p sandbox/linux-sandbox/$action/execroot/bazel-out
  (
    cd sandbox/linux-sandbox/$action/execroot || exit
    echo "int main(void) { return $action; }" >main.c
    thin_cc main.c
    lld_link main.o -Wl,--thinlto-index-only
    ltod backend clang -O2 -c -x ir main.o -fthinlto-index=main.o.thinlto.bc \
      -o bazel-out/main.o
  )
done
expect_match explanation "$(ltod explain)" 'main\.c: main\.c changed'
