# shellcheck shell=bash
# Inputs may be many, oddly named, and listed in response files.
# shellcheck source=tests/e2e/link/support/common.sh
source "$HERE/support/common.sh"

unit main.c 'int total; main() { return total; }'
unit part.c 'extern total; __attribute__((constructor)) static f() { total++; }'
odd=($'new\nline.o' 'quo"te.o' 'back\slash.o' $'\xff\xfe.o' '=sign.o' '(a b).o')
for name in "${odd[@]}"; do cp part.o "./$name"; done
for i in {1..90}; do cp part.o "part$i.o"; done
everywhere exits 15 main.o part?.o "${odd[@]/#/./}"

# Too long for the kernel, so the linker gets a response file too.
printf -- '-L%s\n' /absent/{1..300}/"$(printf '%0250d' 0)" >paths.rsp
printf '%s\n' '@paths.rsp "(a b).o"' "'quo\"te.o'" 'back\\slash.o' >inner.rsp
echo 'main.o @inner.rsp' >outer.rsp
everywhere exits 3 -Wl,@outer.rsp
echo @loop.rsp >loop.rsp
expect_failure "loop.rsp: response files nest" ld.ltod @loop.rsp

mkdir temporary
few_descriptors() (
  ulimit -n 64
  TMPDIR=$PWD/temporary exits 90 main.o part[0-9]*.o
)
everywhere few_descriptors
eventually rmdir temporary
