# shellcheck shell=bash
# After an edit of two small functions, the others are reused, and the code and
# its lines are still those of lld.
# shellcheck source=tests/e2e/functions/support/common.sh
source "$HERE/support/common.sh"

# The link gets unoptimized functions, so its passes have much to change.
compile() {
  for source in variety.c classes.cpp; do
    clang "$@" -fno-lto -Xclang -disable-llvm-passes -emit-llvm -c "$source" -o - |
      opt "${summary[@]}" -o "${source%.*}.o"
  done
}

check() {
  cp "$HERE"/Inputs/{variety.c,classes.cpp} .
  compile "$@"
  count_link "$@" variety.o classes.o -lstdc++
  local first=$((reused + optimized))

  sed -i 's/^#define BIAS 1/\n\n#define BIAS 2/' variety.c classes.cpp
  compile "$@"
  count_link "$@" variety.o classes.o -lstdc++
  ((reused > 0 && optimized * 4 < first)) ||
    fail "$*: reused $reused and optimized $optimized, of $first"
  link_like_lld "$@" variety.o classes.o -lstdc++
  expect "$*" "$(./out)" "$(theirs/out)"
}

cat >samples.txt <<'END'
main:90000:1
 5: 1
 6: 1 scale:1
scale:80000:1
 1: 40000
 2: 40000
 3: 2
END

summary=(-module-summary -module-hash)
check -O2
check -O1 -gline-tables-only
check -O3 -g
check -O2 -g -fdebug-info-for-profiling -fprofile-sample-use=samples.txt
summary=() # Full LTO.
check -O2 -g
