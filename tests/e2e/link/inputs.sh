# shellcheck shell=bash
# Inputs may be many, oddly named, in archives, and listed in response files.
# shellcheck source=tests/e2e/link/support/common.sh
source "$HERE/support/common.sh"

c_file main.c 'int total; main() { return total; }'
c_file part.c 'extern total; __attribute__((constructor)) static f() { total++; }'
odd=($'new\nline.o' 'quo"te.o' 'back\slash.o' $'\xff\xfe.o' '=sign.o' '(a b).o')
for name in "${odd[@]}"; do cp part.o "./$name"; done
for i in {1..90}; do cp part.o "part$i.o"; done
links_like_lld main.o part?.o "${odd[@]/#/./}"

printf '%s\n' '"(a b).o"' "'quo\"te.o'" 'back\\slash.o' >inner.rsp
echo 'main.o @inner.rsp' >outer.rsp
exits 3 -Wl,@outer.rsp
printf '\xef\xbb\xbfmain.o\r\npart1.o\r\n' >marked.rsp
exits 1 -Wl,@marked.rsp
printf 'main.o\r\npart1.o\r\n' | iconv -t UTF-16 >wide.rsp
exits 1 -Wl,@wide.rsp
echo 'main.o back\slash.o' >windows.rsp
exits 1 -Wl,--rsp-quoting=windows,@windows.rsp
echo @loop.rsp >loop.rsp
expect_failure "recursive expansion of: .*loop.rsp" ld.ltod @loop.rsp

(ulimit -n 64 && exits 90 main.o part[0-9]*.o)

make_sources
llvm-ar rcs libpick.a spare.o pick.o
llvm-ar rcsT libthin.a spare.o pick.o
links_like_lld -L. -lpick main.o -Wl,-Map=out/map
links_like_lld main.o -r -Wl,--whole-archive libthin.a
links_like_lld main.o -Wl,--start-lib spare.o pick.o -Wl,--end-lib
c_file asks.c $'#pragma comment(lib, "pick")\nmain() { return pick(1); }'
links_like_lld asks.o -L.
