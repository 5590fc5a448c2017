# shellcheck shell=bash
# Inputs may be many, oddly named, and listed in response files.
# shellcheck source=tests/e2e/link/support/common.sh
source "$HERE/support/common.sh"

unit main.c 'int total; main() { return total; }'
unit part.c 'extern total; __attribute__((constructor)) static f() { total++; }'
odd=($'new\nline.o' 'quo"te.o' 'back\slash.o' $'\xff\xfe.o' '=sign.o' '(a b).o')
for name in "${odd[@]}"; do cp part.o "./$name"; done
for i in {1..90}; do cp part.o "part$i.o"; done
natively exits 15 main.o part?.o "${odd[@]/#/./}"

# Too long for the kernel, so the linker gets a response file too.
printf -- '-L%s\n' /absent/{1..300}/"$(printf '%0250d' 0)" >paths.rsp
printf '%s\n' '@paths.rsp "(a b).o"' "'quo\"te.o'" 'back\\slash.o' >inner.rsp
echo 'main.o @inner.rsp' >outer.rsp
small_stack() (
  ulimit -s 512
  exits 3 -Wl,@outer.rsp
)
natively small_stack
printf '\xef\xbb\xbfmain.o\r\npart1.o\r\n' >marked.rsp
exits 1 -Wl,@marked.rsp
printf 'main.o\r\npart1.o\r\n' | iconv -t UTF-16 >wide.rsp
exits 1 -Wl,@wide.rsp
echo @loop.rsp >loop.rsp
expect_failure "loop.rsp: response files nest" ld.ltod @loop.rsp

# Only the user's files are dependencies, whatever ltod gave the linker.
depends_on_inputs() {
  exits 9 main.o part?.o -Wl,--dependency-file=app.d "$@"
  expect "$LTOD_LINKER: dependencies" \
    "$(tr -s ' :\\\n' '\n' <app.d | grep -vE '\.(so|a)\>|crt' | sort -u | xargs)" \
    "app main.o $(echo part?.o)"
  make -qf app.d app
}
natively depends_on_inputs
LTOD_LINKER=mold depends_on_inputs -Wl,-Map=app.map

mkdir temporary
few_descriptors() (
  ulimit -n 64
  TMPDIR=$PWD/temporary exits 90 main.o part[0-9]*.o
)
natively few_descriptors
eventually rmdir temporary
