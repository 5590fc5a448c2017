# shellcheck shell=bash
# lld runs its backends through ltod-dtlto.
# shellcheck source=tests/e2e/backend/support/common.sh
. "$HERE/support/common.sh"

relink() {
  thin_cc -g total.c scale.c
  rm -f 'lib (1).a'
  llvm-ar rc 'lib (1).a' total.o scale.o
  dtlto_link main.o 'lib (1).a' -Wl,--gc-sections "$@"
}

compile -g
relink -o first
expect 'the program' "$(./first)" 4032
expect 'compiled' "$(counter compiled)" 3
[[ $(llvm-nm first) != *' total'* ]] || fail 'total was not inlined'

# lld copies archive members to new paths for each link.
relink -o second
cmp first second
expect 'compiled again' "$(counter compiled)" 3

# With a flag of the user's, clang is asked, and it agrees about lld's flags.
for level in 2 3; do
  relink -O$level -o known
  compiled=$(counter compiled)
  relink -O$level -o asked -Wl,--thinlto-remote-compiler-arg=-pipe
  expect "compiled at -O$level after asking" "$(counter compiled)" "$compiled"
done

sed -i 's/? 2 :/? 4 :/' scale.c
relink -o edited -Wl,--thinlto-cache-dir=cache
expect 'the edited program' "$(./edited)" 8064

# Each job gets the side files that clang would name.
printf '#!/bin/sh\necho >>questions\nexec clang "$@"\n' >counting-clang
chmod +x counting-clang
relink -o split -Wl,--thinlto-remote-compiler-arg={-g,-gsplit-dwarf} \
  -Wl,--thinlto-remote-compiler="$PWD/counting-clang"
expect 'questions to clang' "$(wc -l <questions)" 1
expect '.dwo files' "$(find . -name '*.native.dwo' | wc -l)" 3

# lld's job file lacks these options.
relink -o hidden -gsplit-dwarf -fsave-optimization-record \
  -Wl,-mllvm,-align-all-functions=12
expect_match 'the alignment' "$(llvm-nm hidden)" '000 T main'
expect_match 'the .dwo file' "$(llvm-dwarfdump hidden-dwo/1.dwo)" main.c
grep -q 'Callee: *total' hidden*.thin.1.yaml

# LLVM garbles such paths in an index, and the hashes that follow them.
cp scale.o größeé
cp total.o größeè
dtlto_link main.o größeè größeé -o garbled
expect 'odd paths' "$(./garbled)" 8064

# An index lacks the function behind an alias that is imported.
echo 'int real(void) { return 0; } int other(void) __attribute__((alias("real")));' >alias.c
echo 'int other(void); int main(void) { return other(); }' >user.c
dtlto_link user.c alias.c -o aliased
./aliased

unsupported=-Wl,--thinlto-remote-compiler-arg=-fbinutils-version=2.40
expect_failure 'cannot reproduce' relink -o refused "$unsupported"
expect_match 'the warning' "$(LTOD_FALLBACK=1 relink -o own "$unsupported" 2>&1)" \
  "using the toolchain's own LTO"
expect 'the fallback' "$(./own)" 8064

echo '{"jobs": 1}' >bad.json
expect_failure 'bad.json is not a job file' ltod-dtlto bad.json
expect_failure 'missing.json' ltod-dtlto missing.json
