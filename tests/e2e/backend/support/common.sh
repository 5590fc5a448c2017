# shellcheck shell=bash
# The program that the tests of shards link. It prints 4032.

objects=(main.o total.o scale.o)

# compile FLAG...: makes the objects.
compile() {
  cp -n "$HERE"/Inputs/*.c .
  thin_cc "$@" main.c total.c scale.c
}

# thin_link ARGUMENT...: writes an index beside each object.
thin_link() {
  lld_link "${objects[@]}" -Wl,--thinlto-index-only "$@"
}

dtlto_link() {
  lld_link -fthinlto-distributor="$BUILD/bin/ltod-dtlto" "$@"
}
