# shellcheck shell=bash
# Links in sandboxes: with no /proc, with nothing writable but the output, and
# with a daemon that ends when its link does.
# UNSUPPORTED: sanitize
# shellcheck source=tests/e2e/support/program.sh
source "$SOURCE/tests/e2e/support/program.sh"

make_program
link=(clang -O2 -flto=thin -fuse-ld=ltod main.o scale.o offset.o report.o -o out/app)
mkdir out scratch
export TMPDIR=$PWD/scratch
lld_link main.o scale.o offset.o report.o -o reference

# sandbox OPTION...: links in one that ends with the link, and counts warnings.
sandbox() {
  rm -f out/app
  bwrap --ro-bind / / --dev /dev --bind out "$PWD/out" --unshare-pid --die-with-parent \
    "$@" "${link[@]}" 2>errors || fail "$(<errors)"
  cmp out/app reference
  expect "files left" "$(ls -A out)$(ls -A scratch)" app
  # LLVM itself misses /proc/cpuinfo, in lld too.
  grep -vc /proc/cpuinfo errors || true
}

mkdir -p "$LTOD_DIR"
expect "warnings with no cache" "$(LTOD_FALLBACK=1 sandbox --proc /proc)" 1
expect_match "warning" "$(<errors)" 'warning: .*Read-only.*ltod start'
expect "warnings with no cache or /proc" "$(LTOD_FALLBACK=1 sandbox --tmpfs /proc)" 1

# Without /proc a socket needs a short path.
writable=(--tmpfs /mnt --bind "$LTOD_DIR" /mnt/cache --setenv LTOD_DIR /mnt/cache)
expect "warnings with no /proc" "$(sandbox "${writable[@]}" --tmpfs /proc)" 0
expect "warnings with the host's /proc" "$(sandbox "${writable[@]}")" 0
expect "warnings with a read-only cache" "$(LTOD_FALLBACK=1 sandbox --proc /proc)" 1
ltod start
ltod stats --zero >/dev/null
expect "warnings after ltod start" "$(sandbox --proc /proc)" 0
expect "links that hit" "$(counter link_hits)" 1
ltod stop

# No daemon lives to see the store after its link, so the next one must.
mkdir -p "$LTOD_DIR/v1/objects"
rm "$LTOD_DIR/v1/usage"
head -c 5000 /dev/zero | split -b 1 -a 4 - "$LTOD_DIR/v1/objects/old-"
touch -d yesterday "$LTOD_DIR"/v1/objects/old-*
expect "warnings" "$(LTOD_CACHE_SIZE=2M sandbox "${writable[@]}" --proc /proc)" 0
(($(counter store_bytes) <= 2 << 20)) || fail "the store has $(counter store_bytes) bytes"
