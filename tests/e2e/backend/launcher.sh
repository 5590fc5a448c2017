# shellcheck shell=bash
# `ltod backend` takes every command that a build system gives its launcher.
# shellcheck source=tests/e2e/backend/support/common.sh
. "$HERE/support/common.sh"

backend() {
  ltod backend clang -O2 -c -x ir "$1" -fthinlto-index="$1.thinlto.bc" \
    -o "$1.native" "${@:2}"
}

# Other commands just run, and start no daemon.
expect 'the output' "$(ltod backend echo --help -c)" '--help -c'
status=0
ltod backend sh -c 'exit 7' || status=$?
expect 'the status' "$status" 7
expect_failure 'cannot run no-such-compiler' ltod backend no-such-compiler

# So do backends of modules that the thin link dropped, or never saw.
compile -O2
echo 'int unused(void) { return 1; }' | thin_cc -x c - -o unused.o
cp unused.o unseen.o
: >unseen.o.thinlto.bc
thin_link -Wl,--start-lib unused.o -Wl,--end-lib
backend unused.o
backend unseen.o
expect 'a dropped module' "$(llvm-nm --quiet unused.o.native)" ''
expect_match 'a module with no index' "$(llvm-nm unseen.o.native)" 'T unused'
expect 'a daemon' "$(ltod status --json | jq .running)" false

for object in "${objects[@]}"; do
  backend "$object"
done
clang "${objects[@]/%/.native}" -o program
expect 'the program' "$(./program)" 4032
expect 'compiled' "$(counter compiled)" 3

# The same backend hits from a response file, and under other paths.
mkdir 'other place'
cp "${objects[@]}" 'other place'
lld_link 'other place'/{main,total,scale}.o -Wl,--thinlto-index-only
echo "-c -x ir 'other place/main.o' '-fthinlto-index=other place/main.o.thinlto.bc'" >flags
ltod backend clang -O2 @flags -o moved.o
cmp moved.o main.o.native
expect 'compiled' "$(counter compiled)" 3

# What ltod cannot reproduce goes to the compiler, unless that is forbidden.
expect_failure 'cannot reproduce.*-fbinutils-version=2.40.*fallback is off' \
  backend main.o -fbinutils-version=2.40
rm main.o.native
expect_match 'the warning' \
  "$(LTOD_FALLBACK=1 backend main.o -fbinutils-version=2.40 2>&1)" \
  'warning: ltod cannot reproduce'
test -s main.o.native
expect_failure 'does not compile to an object|-S' backend main.o -S
expect_failure 'unknown argument' backend main.o -fno-such-flag

# Bad input is named.
cp main.o.thinlto.bc whole
head -c 60 whole >main.o.thinlto.bc
expect_failure 'main.o.thinlto.bc: not a ThinLTO index' backend main.o
cp whole main.o.thinlto.bc
rm total.o
expect_failure 'total.o.*No such file' backend main.o

# Warnings follow -w and -Werror.
echo 'int main(void) { char big[999]; return *(char *volatile){big}; }' |
  thin_cc -x c - -Wframe-larger-than=8 -o frame.o
lld_link frame.o -Wl,--thinlto-index-only
expect_match 'the warning' "$(backend frame.o 2>&1)" 'warning: .*stack frame size'
expect 'with -w' "$(backend frame.o -w 2>&1)" ''
LTOD_FALLBACK=1 expect_failure 'error: .*stack frame size' backend frame.o -Werror
