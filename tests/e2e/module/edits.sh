# shellcheck shell=bash
# Random programs and edits; support/edit_and_compare.py has the properties.
# shellcheck source=tests/e2e/module/support/common.sh
source "$HERE/support/common.sh"

# check SEED EDITS COMPILER FLAG...
check() {
  mkdir "$1"
  cd "$1" || return
  counting "$HERE/support/edit_and_compare.py" --seed "$1" --edits "$2" "${@:3}"
  ((hits > skips && skips > 0)) || fail "${*:3}: $hits hits, $skips without import"
  cd ..
}

check 1 6 clang -O2 -g
check 2 4 clang++ -O2 -g -gsplit-dwarf -fdebug-types-section
