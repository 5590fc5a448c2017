# shellcheck shell=bash
# The store makes room when it has filled its disk, in bytes or in files.
# UNSUPPORTED: sanitize
# shellcheck source=tests/e2e/support/program.sh
source "$SOURCE/tests/e2e/support/program.sh"

# link_data KIB: links a new program with that much data, quietly.
link_data() {
  head -c "$1K" /dev/urandom >data.bin
  thin_cc -w data.c
  ltod_link data.o -o app
}

fill() {
  mount -t tmpfs -o size=2m,nr_inodes=60 none disk
  export LTOD_DIR=$PWD/disk/cache
  trap 'ltod stop' EXIT
  # The fourth needs more than the quarter of the disk that stays free.
  for size in 200 200 200 550 200 1 1 1 1 1 1 1 1 1 1 1 1; do
    link_data $size
  done
  ltod stop
  head -c 300K /dev/zero >disk/other
}

cat >data.c <<'END'
const unsigned char data[] = {
#embed "data.bin"
};
int main(int argc, char **argv) { return data[argc]; }
END
mkdir disk
export -f fill link_data thin_cc ltod_link
unshare --map-root-user --mount bash -euc fill
