# shellcheck shell=bash
# Each cycle of instrumented PGO, and each way to lay code out, gives lld's code.
# shellcheck source=tests/e2e/profile/support/common.sh
. "$HERE/support/common.sh"

objects=(main.o work.o)
cp "$HERE"/Inputs/{main,work}.c .

# build FLAG...: compiles and links with the flags, and runs the program.
build() {
  thin_cc "$@" main.c work.c
  same_code_as_lld "$@"
  expect "the result with $*" "$(LLVM_PROFILE_FILE=run.profraw ltod/program)" 215015
}

build -fprofile-instr-generate
llvm-profdata merge run.profraw -o front.profdata
build -fprofile-instr-use=front.profdata

build -fprofile-generate
llvm-profdata merge run.profraw -o ir.profdata
build -fprofile-use=ir.profdata
expect 'the match' "$(report '.profile | .samples > 0 and .samples == .matched_samples')" true

# Layout options work on that build.
same_code_as_lld -fsplit-machine-functions
grep -q 'section .text.split.' code
same_code_as_lld -Wl,-mllvm,-hot-cold-split,-mllvm,-hotcoldsplit-threshold=1
grep -q '\.cold\.1>:' code
for threshold in 1 999; do
  LTOD_HOT_COLD_THRESHOLD=$threshold ltod_link "${objects[@]}" -o split$threshold
done
[[ $(llvm-nm split1) == *.cold.* ]] || fail 'the setting was ignored'
[[ $(llvm-nm split999) != *.cold.* ]] || fail 'the threshold was ignored'

printf 'v1\nf main\nc 0\n' >list.txt
same_code_as_lld -Wl,--lto-basic-block-sections=list.txt
grep -q '<main.cold>:' code
printf 'v1\nf nothing\nc 0\n' >list.txt
same_code_as_lld -Wl,--lto-basic-block-sections=list.txt

build -fprofile-use=ir.profdata -fcs-profile-generate
llvm-profdata merge run.profraw ir.profdata -o cs.profdata
expect_match 'the counts' "$(llvm-profdata show --showcs cs.profdata)" \
  'Total functions: [1-9]'
build -fprofile-use=cs.profdata
