# shellcheck shell=bash
# gdb finds the new line of a function that was inlined from an edited file.
# UNSUPPORTED: sanitize
# shellcheck source=tests/e2e/module/support/common.sh
source "$HERE/support/common.sh"

for split in -gno-split-dwarf -gsplit-dwarf; do
  edit_and_relink -g "$split"
  expect_reuse "$split" 1 1
  line=$(grep -n STOP library.c | cut -d: -f1)
  seen=$(gdb -nx -batch -ex "break library.c:$line" -ex run -ex backtrace program 2>&1)
  expect_match "$split" "$seen" "#0 +clamp .* at [^ ]*library.c:$line"
  expect_match "$split" "$seen" "#1 .*main .* at [^ ]*main.c:5"
done
