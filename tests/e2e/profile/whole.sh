# shellcheck shell=bash
# Profiles that cannot be sliced give lld's code too, in thin and in full LTO.
# shellcheck source=tests/e2e/profile/support/common.sh
. "$HERE/support/common.sh"

sources=("${objects[@]/%.o/.c}")
generate 2

# same_in_both PROFILE FLAG...: compiles with the flags, and links both ways.
same_in_both() {
  for kind in thin full; do
    clang -O2 -flto=$kind -gline-tables-only -fprofile-sample-use="$1" \
      "${@:2}" -c "${sources[@]}"
    same_code_as_lld -fprofile-sample-use="$1" "${link_flags[@]}"
  done
}

# A probe-based profile has each function's checksum.
link_flags=()
clang -O0 -fpseudo-probe-for-profiling -S -emit-llvm "${sources[@]}"
sed -nE 's/^![0-9]+ = !\{i64 -?[0-9]+, i64 ([0-9]+), !"(f[0-9]+)"\}/\2 \1/p' \
  ./*.ll >checksums
awk 'NR == FNR { sum[$1] = $2; next }
     function finish() { if (name) print " !CFGChecksum: " sum[name] }
     /^f/ { finish(); name = $0; sub(/:.*/, "", name); print }
     /^ [0-9]+: [0-9]/ { print }
     END { finish() }' checksums profile.txt >probes.txt
same_in_both probes.txt -fpseudo-probe-for-profiling

# A context-sensitive one names the callers.
awk '/^f/ { name = $0; sub(/:.*/, "", name)
            sub(/^[^:]*/, NR % 2 ? "[" name "]" : "[main:1 @ " name "]") }
     /^\[|^ [0-9]+: [0-9]/' profile.txt >contexts.txt
same_in_both contexts.txt

# The code generator reads a flow-sensitive one again.
llvm-profdata merge --sample --extbinary --profile-isfs profile.txt -o flow
link_flags=('-Wl,-mllvm,-enable-fs-discriminator' -fsplit-machine-functions)
same_in_both flow -fdebug-info-for-profiling -mllvm -enable-fs-discriminator
