# shellcheck shell=bash
# The build's check of layers.txt refuses each kind of wrong include.

check() {
  rm -rf tree
  mkdir -p "tree/$1"
  cp "$SOURCE/layers.txt" tree
  echo "#include \"$2/some.h\"" >"tree/$1/file.c"
  cmake -DROOT="$PWD/tree" -P "$SOURCE/cmake/check_layers.cmake"
}

check daemon/link daemon/sched
check client/cli common/store
expect_failure 'does not allow' check daemon/sched daemon/link
expect_failure 'does not allow' check daemon/sched daemon/history
expect_failure 'does not allow' check client/cli daemon/loop
expect_failure 'does not allow' check daemon/server client/lib
expect_failure 'does not allow' check daemon/server ../link
expect_failure 'is not in layers.txt' check daemon/new common/base
