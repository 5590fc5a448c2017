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

sed -i 's/? 2 :/? 4 :/' scale.c
relink -o edited -Wl,--thinlto-cache-dir=cache
expect 'the edited program' "$(./edited)" 8064

# Each job gets the side files that clang would name.
relink -o split -Wl,--thinlto-remote-compiler-arg={-g,-gsplit-dwarf}
expect '.dwo files' "$(find . -name '*.native.dwo' | wc -l)" 3

unsupported=-Wl,--thinlto-remote-compiler-arg=-fbinutils-version=2.40
expect_failure 'cannot reproduce' relink -o refused "$unsupported"
expect_match 'the warning' "$(LTOD_FALLBACK=1 relink -o own "$unsupported" 2>&1)" \
  "using the toolchain's own LTO"
expect 'the fallback' "$(./own)" 8064

echo '{"jobs": 1}' >bad.json
expect_failure 'bad.json is not a job file' ltod-dtlto bad.json
expect_failure 'missing.json' ltod-dtlto missing.json
