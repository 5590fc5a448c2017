# shellcheck shell=bash
# A time limit and a crash each leave a bundle that needs nothing else.
# shellcheck source=tests/e2e/observe/support/observe.sh
source "$HERE/support/observe.sh"

# take_bundle LOG NAME: moves the bundle that the log names out of the cache.
take_bundle() {
  mv "$(sed -n "s/^To run the job again: ltod replay '\(.*\)'$/\1/p" "$1")" "$2"
}

# On a busy machine the limit may strike earlier, so this can take a few tries.
times_out_in_function() {
  ! LTOD_TIME_LIMIT=$((++limit * 300))ms "$@" 2>slow.log &&
    grep -q 'over the time limit .* pass .*, function .void stuck<int>(int)' slow.log
}

make_stuck
limit=0
eventually times_out_in_function ltod_link optimizer.o "$STUCK_FLAG"
expect_match "the error" "$(<slow.log)" "optimizer.cpp: over the time limit"
take_bundle slow.log slow.bundle
eventually status_is running_jobs 0

# The assembler's parser overflows its stack on these brackets.
python3 - >crash.c <<'END'
print('int helper(void); int main(void) { __asm__(".byte %s"); return helper(); }'
      % ("(" * 1000000))
END
echo 'int helper(void) { return 7; }' >helper.c
thin_cc crash.c helper.c
place='the worker crashed .* in code generation, pass .*, function .main.'
if ltod_link crash.o helper.o 2>crash.log; then fail "no crash"; fi
expect_match "the error" "$(<crash.log)" "crash.o: $place"
take_bundle crash.log crash.bundle

ltod stop
rm -r "$LTOD_DIR" ./*.o
mkdir scratch
export TMPDIR=$PWD/scratch
eventually times_out_in_function ltod replay slow.bundle
expect_failure "ltod: $place" ltod replay crash.bundle
expect "what replays leave" "$(ls -A scratch)" ""
[[ ! -e $LTOD_DIR ]] || fail "a replay made the cache"

ltod replay --extract=bitcode crash.bundle
expect_match "an imported module" "$(llvm-nm bitcode/1.bc)" "T helper"
head -c 200 crash.bundle >cut.bundle
expect_failure "cut.bundle: the file is damaged" ltod replay cut.bundle
expect_failure "helper.c: not a file that this version of ltod wrote" ltod replay helper.c
