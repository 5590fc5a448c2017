# shellcheck shell=bash
# An importer hits after lines move in its source, in every format of debug info,
# and then has the debug info that lld gives it.
# shellcheck source=tests/e2e/module/support/common.sh
source "$HERE/support/common.sh"

# check HITS SKIPS FLAG...
check() {
  edit_and_relink "${@:3}"
  expect_reuse "${*:3}" "$1" "$2"
  expect_same_as_lld "${@:3}"
}

check 1 1 -g0
check 1 1 -gdwarf-4 -gpubnames
check 1 1 -gdwarf-4 -gsplit-dwarf
check 1 1 -g -gsplit-dwarf -fsplit-dwarf-inlining
check 1 1 -g -glldb -fdebug-macro
check 1 1 -g --target=aarch64-linux-gnu -fPIC -fvisibility=protected -shared -nostdlib
# These discriminators hash lines, so the lines stay real.
check 0 0 -g -Wl,-plugin-opt=-enable-fs-discriminator
