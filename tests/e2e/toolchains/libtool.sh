# shellcheck shell=bash
# The recipe for libtool, which drops flags that it does not know.
# shellcheck source=tests/e2e/toolchains/support/common.sh
. "$HERE/support/common.sh"

build() {
  local cc=(clang -O2 -flto=thin "-fuse-ld=$1" -Qunused-arguments)
  mkdir build
  (
    cd build || exit
    # Debian's libtool script is configured for GCC.
    sed "s|^CC=.*|CC='${cc[*]}'|; s|^AR=.*|AR=llvm-ar|; s|^NM=.*|NM=llvm-nm|
         s|^RANLIB=.*|RANLIB=llvm-ranlib|" "$(command -v libtool)" >script
    libtool=(bash script  --tag=CC)
    "${libtool[@]}" --mode=compile "${cc[@]}" -c ../triple.c
    "${libtool[@]}" --mode=link "${cc[@]}" triple.lo -rpath /usr/lib \
      -export-symbols-regex '^triple$' -o libtriple.la
    "${libtool[@]}" --mode=link "${cc[@]}" -static ../main.c libtriple.la -o program
  )
}
build_with_both .libs/libtriple.so program
check build/program
expect "links through ltod" "$(counter links)" 2
