# shellcheck shell=bash
# A slice of a sample profile, in any format, gives the code that lld makes of
# the whole.
# shellcheck source=tests/e2e/profile/support/common.sh
. "$HERE/support/common.sh"

convert() {
  llvm-profdata merge --sample profile.txt -o "$@"
}

for seed in ${SEEDS:-1}; do
  generate "$seed"
  compile_for_samples
  same_code_as_lld
  mv code plain
  same_code_as_lld -fprofile-sample-use=profile.txt
  ! cmp -s code plain || fail 'the profile had no effect'

  convert binary --binary
  convert indexed --extbinary --compress-all-sections
  convert hashed --extbinary --use-md5 --prof-sym-list=symbols.txt
  convert partial --extbinary --gen-partial-profile --prof-sym-list=symbols.txt
  for profile in binary indexed hashed partial; do
    same_code_as_lld -fprofile-sample-use=$profile
  done
done

# As users do it, the compiler has the profile too.
thin_cc -gline-tables-only -fprofile-sample-use=indexed "${objects[@]/%.o/.c}"
LTOD_VERIFY=1 same_code_as_lld -fprofile-sample-use=indexed
